// An experiment: each run's curve as it trains, then each arm's medians.

import { hasEnded } from "../api.js";
import { el, fill } from "../dom.js";
import { eventsOf } from "../events.js";
import { colourOf } from "../format.js";
import { Chart, along, dashOf, gapSeries } from "../parts/charts.js";
import { downloads } from "../parts/downloads.js";
import { jobTable, liveJobs } from "../parts/job-table.js";
import { card } from "../parts/layout.js";
import { empty, failure } from "../parts/states.js";
import { armsTable, medianGaps, medianValues } from "./arms.js";

const MOST_STREAMS = 3; // a browser keeps only six connections to a server
const MOST_LIVE_CURVES = 60;
const MOST_LISTED = 200;

export function experimentView(job, signal) {
  const gap = new Chart("The Nash gap over episodes, by arm", signal);
  const returns = new Chart("The return over episodes, by arm", signal);
  const [summary, files] = [el("div"), el("div")];
  const live = new LiveCurves(gap, returns, summary, signal);
  let isOver = hasEnded(job);
  if (job.result) live.stop();
  const listRuns = ({ jobs, next }) => {
    live.follow(jobs.toReversed(), isOver);
    if (!jobs.length) return empty("There are no runs yet.");
    const all =
      next !== null && el("a.older", { href: `#/jobs?experiment=${job.id}` }, "All the runs");
    return el("div", jobTable(jobs.toReversed()), all);
  };
  const runs = liveJobs(
    `v1/jobs?experiment=${job.id}&limit=${MOST_LISTED}`,
    signal,
    listRuns,
    () => !isOver,
  );
  const end = (ended) => {
    isOver = true;
    if (!ended.result) return;
    live.stop();
    gap.show(medianGaps(ended.result));
    returns.show(medianValues(ended.result));
    [gap, returns].forEach((chart) => chart.close());
    fill(
      summary,
      card("Arms", "Medians over the seeds, with 95% intervals", armsTable(ended.result)),
    );
    fill(files, filesOf(ended));
  };
  const charts = el(
    "div.columns",
    card("Nash gap", "0 is an equilibrium", gap.element),
    card("Return", "of the policy, discounted", returns.element),
  );
  return { element: el("div.stack", summary, charts, files, card("Runs", null, runs)), end };
}

/** A curve for each run that has started, read from its events. */
class LiveCurves {
  #runs = new Map();
  #followed = new Set();
  #streams = 0;
  #listed = [];
  #isOver = false;
  #stopping = new AbortController();

  constructor(gap, returns, problems, signal) {
    Object.assign(this, { gap, returns, problems });
    this.signal = AbortSignal.any([signal, this.#stopping.signal]);
  }

  stop() {
    this.#stopping.abort();
  }

  follow(runs = this.#listed, isOver = this.#isOver) {
    [this.#listed, this.#isOver] = [runs, isOver];
    if (this.signal.aborted) return;
    const waiting = runs.filter((run) => run.started_at && !this.#followed.has(run.id));
    for (const run of waiting.slice(0, MOST_STREAMS - this.#streams)) this.#stream(run);
    if (isOver && !this.#streams) [this.gap, this.returns].forEach((chart) => chart.close());
  }

  async #stream({ id, name }) {
    const run = { arm: (name ?? id).replace(/, seed \d+$/, ""), curve: [] };
    this.#followed.add(id);
    this.#runs.set(id, run);
    if (this.#runs.size > MOST_LIVE_CURVES) this.#runs.delete(this.#runs.keys().next().value);
    this.#streams++;
    try {
      for await (const { curve = [] } of eventsOf(id, this.signal)) {
        run.curve.push(...curve);
        this.#plot();
      }
    } catch (error) {
      if (!this.signal.aborted) fill(this.problems, failure(error));
    }
    this.#streams--;
    this.follow();
  }

  #plot() {
    if (this.signal.aborted) return;
    const runs = [...this.#runs.values()].filter(({ curve }) => curve.length);
    const styled = [...Map.groupBy(runs, ({ arm }) => arm)].flatMap(([arm, own], index) =>
      own.map(({ curve }, at) => [
        curve,
        { name: arm, colour: colourOf(index), faint: true, listed: at === 0 },
      ]),
    );
    this.gap.show(styled.flatMap(([curve, style]) => gapSeries(curve, style)));
    this.returns.show(styled.flatMap(([curve, style]) => valueSeries(curve, style)));
  }
}

const valueSeries = (curve, style) =>
  Object.keys(curve[0].values).map((player, index) => ({
    ...style,
    ...along(curve, (point) => point.values[player]),
    name: `${style.name}: ${player}`,
    dash: dashOf(index),
  }));

function filesOf(job) {
  const file = (label, name, query, saveAs) => ({
    label,
    path: `v1/experiments/${job.id}/${name}?${query}`,
    saveAs,
  });
  const tables = ["curves", "runs"].map((table) =>
    file(`${table}.csv`, "table.csv", `table=${table}`, `${table}.csv`),
  );
  const plots = (measure) =>
    ["svg", "pdf", "png"].map((to) =>
      file(to.toUpperCase(), `plot.${to}`, `measure=${measure}`, `${measure}.${to}`),
    );
  return downloads(
    job,
    ["Tables", tables],
    ["Plot of the gap", plots("nash_gap")],
    ["Plot of the return", plots("values")],
  );
}
