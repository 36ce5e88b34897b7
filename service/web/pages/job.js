// One job, followed until it ends. What is particular to its kind is in results/.

import { ask, get, hasEnded, startJob } from "../api.js";
import { offerCurl, showCurl } from "../curl.js";
import { el, fill } from "../dom.js";
import { eventsOf } from "../events.js";
import { count, kindName, moment } from "../format.js";
import { statusBadge, warnings } from "../parts/layout.js";
import { action, failure } from "../parts/states.js";
import { analysisView } from "../results/analysis.js";
import { dfaView } from "../results/dfa.js";
import { experimentView } from "../results/experiment.js";
import { inferenceView } from "../results/inference.js";
import { runView } from "../results/run.js";

// A view has an `element`, `update(event)` for each event if it cares, and `end(job)`.
const VIEWS = {
  run: runView,
  experiment: experimentView,
  dfa: dfaView,
  analysis: analysisView,
  inference: inferenceView,
  hypothesis: inferenceView,
  revision: inferenceView,
};
const UNITS = { run: "episodes", experiment: "runs" };

export async function jobPage({ id, signal }) {
  const path = `v1/jobs/${id}`;
  offerCurl({ path });
  const job = await get(path, signal);
  const [header, view] = [new Header(job), VIEWS[job.kind](job, signal)];
  watch(job, header, view, signal).catch((error) => {
    fill(
      header.problems,
      failure(error, () => location.reload()),
    );
  });
  return [header.element, view.element];
}

async function watch(job, header, view, signal) {
  // Events are also where a run that did not succeed has its curve.
  if (job.status !== "succeeded") {
    const showLink = (isUp) => (header.linkLost.hidden = isUp);
    for await (const event of eventsOf(job.id, signal, showLink)) {
      if (!hasEnded(job)) header.show(event);
      view.update?.(event);
    }
    job = await get(`v1/jobs/${job.id}`, signal);
  }
  header.show(job);
  view.end(job);
}

function titleOf({ name, kind, result }) {
  const game = result?.request.game?.name ?? result?.request.game;
  return name ?? (typeof game === "string" ? `${kindName(kind)} of ${game}` : kindName(kind));
}

class Header {
  problems = el("div");
  linkLost = el(
    "p.notice.warning",
    { role: "status", hidden: true },
    "The connection is lost. Trying again…",
  );
  #status = el("span", { role: "status" });
  #progress = el("div.progress");
  #notices = el("div.stack");
  #buttons = el("div.actions");

  constructor(job) {
    this.job = job;
    const facts = [kindName(job.kind), job.id, job.owner, moment(job.created_at)].join(" · ");
    const parent = job.experiment && [
      " · ",
      el("a", { href: `#/jobs/${job.experiment}` }, "its experiment"),
    ];
    const title = el(
      "div",
      el("div.line", el("h1", titleOf(job)), this.#status),
      el("p.quiet", facts, parent),
    );
    const top = el("header.job", title, this.#progress, this.#buttons);
    this.element = el("div.stack", top, this.linkLost, this.problems, this.#notices);
    this.show(job);
  }

  show(state) {
    const { status, progress, error, result } = state;
    if (this.#status.textContent !== status) fill(this.#status, statusBadge(status));
    const verb = hasEnded(state) ? "Run again" : "Cancel";
    if (this.#buttons.textContent !== verb) fill(this.#buttons, this.#button(verb));
    fill(this.#progress, progress.total > 0 && status !== "succeeded" && this.#bar(progress));
    fill(this.#notices, error && failure({ message: error }), warnings(result?.warnings ?? []));
  }

  #bar({ done, total }) {
    const text = `${count(done)} of ${count(total)} ${UNITS[this.job.kind] ?? ""}`;
    return el("label.quiet", text, el("progress", { value: done, max: total }));
  }

  #button(verb) {
    const { id, kind } = this.job;
    if (verb === "Cancel") {
      const call = { method: "POST", path: `v1/jobs/${id}/cancel` };
      return action("button.danger", verb, this.problems, () => (showCurl(call), ask(call)));
    }
    const canRepeat = !["hypothesis", "revision"].includes(kind);
    return (
      canRepeat &&
      action("button", verb, this.problems, () => startJob({ path: `v1/jobs/${id}/rerun` }))
    );
  }
}
