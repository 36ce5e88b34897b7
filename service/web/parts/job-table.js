// A table of jobs that keeps itself up to date.

import { get, pause } from "../api.js";
import { el, refresh } from "../dom.js";
import { count, figure, kindName, moment, plural } from "../format.js";
import { statusBadge, table } from "./layout.js";
import { failure, loading } from "./states.js";

const POLL_MILLISECONDS = 2000;

/** Show `render(page)` for a page of jobs, again and again while `goesOn()`. */
export function liveJobs(path, signal, render, goesOn = () => true) {
  const element = el("div", loading("Loading the jobs…"));
  const poll = async () => {
    for (;;) {
      const isLast = !goesOn();
      refresh(element, render(await get(path, signal)));
      if (isLast) return;
      await pause(POLL_MILLISECONDS, signal);
    }
  };
  const start = () => poll().catch((error) => element.replaceChildren(failure(error, start)));
  start();
  return element;
}

export const jobTable = (jobs) =>
  table(
    ["Job", "Kind", "Status", "Outcome", "Owner", "Created"],
    jobs.map((job) => [
      el("a", { href: `#/jobs/${job.id}` }, job.name ?? job.id),
      kindName(job.kind),
      statusBadge(job.status),
      outcomeOf(job),
      job.owner,
      moment(job.created_at),
    ]),
  );

function outcomeOf({ result, progress, error }) {
  if (error) return el("span.clipped", { title: error }, error);
  if (!result) return progress.total ? `${count(progress.done)} of ${count(progress.total)}` : "";
  if (result.nash_gap === null) return "the gap is only estimated";
  if ("nash_gap" in result) return `Nash gap ${figure(result.nash_gap)}`;
  if ("states" in result)
    return plural(result.states, "state") + (result.minimal ? ", minimal" : "");
  return "queries_used" in result ? plural(result.queries_used, "query", "queries") : "";
}
