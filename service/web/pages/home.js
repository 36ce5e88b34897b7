// The first screen: one click to a run, and the ways in.

import { startJob } from "../api.js";
import { el } from "../dom.js";
import { jobTable, liveJobs } from "../parts/job-table.js";
import { card } from "../parts/layout.js";
import { action, empty } from "../parts/states.js";

const FACTORY_RUN = {
  path: "v1/runs?name=factory",
  body: { game: "factory", algorithm: "stochq-rm", advice: "llm", stop_at_gap: 0.001 },
};
const STAGES = [
  ["An LLM advises", "It writes each player's task as a DFA, within a budget of queries."],
  [
    "Play corrects it",
    "SAT learns the true reward machine from counterexamples, even when the advice is wrong.",
  ],
  [
    "The result is certified",
    "Agents train to a Nash equilibrium, and the policy comes with its exact gap.",
  ],
];
const WAYS_IN = [
  ["advise", "Advise", "Type a task, and see the DFA that the LLM writes for it."],
  ["infer", "Infer", "Upload a log, and get the smallest reward machine that fits."],
  ["train", "Train", "Pick a game and a method, and watch the gap close."],
  ["compare", "Compare", "Run several methods over many seeds, with intervals."],
];

export function homePage({ signal }) {
  const recent = liveJobs("v1/jobs?limit=5", signal, ({ jobs }) =>
    jobs.length ? jobTable(jobs) : empty("No jobs yet. Those that you start appear here."),
  );
  const ways = WAYS_IN.map(([page, title, text]) =>
    el("a.card", { href: `#/${page}` }, el("h2", title), el("p.quiet", text)),
  );
  return [hero(), el("div.ways", ways), card("Recent jobs", null, recent)];
}

function hero() {
  const problems = el("div");
  const pitch = el(
    "div",
    el("h1", "From a task in words to a certified equilibrium"),
    el(
      "p",
      "Two robots share a factory floor, and neither knows what earns its reward. Watch them find out.",
    ),
    action("button.primary", "Run the factory game", problems, () => startJob(FACTORY_RUN)),
    problems,
  );
  const stages = STAGES.map(([title, text]) => el("li", el("strong", title), el("p", text)));
  return el("section.hero", pitch, el("ol.timeline", stages));
}
