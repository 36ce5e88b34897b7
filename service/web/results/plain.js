// The view of a job that shows nothing until it has a result.

import { el, fill } from "../dom.js";
import { empty, loading } from "../parts/states.js";

export function plainView(waiting, render) {
  const element = el("div.stack", el("section.card", loading(waiting)));
  const end = (job) =>
    fill(
      element,
      job.result ? render(job.result, job) : el("section.card", empty("There is no result.")),
    );
  return { element, end };
}
