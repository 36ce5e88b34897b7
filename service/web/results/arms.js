// The medians of an experiment's arms, as a table and as series.

import { el } from "../dom.js";
import { colourOf, count, duration, figure } from "../format.js";
import { along, dashOf } from "../parts/charts.js";
import { keyed, table } from "../parts/layout.js";

/** Runs that lost their LLM are summed up apart from the others. */
const summariesOf = ({ arms }) =>
  Object.entries(arms).flatMap(([name, arm], index) =>
    [
      [name, arm.summary],
      [`${name} (LLM lost)`, arm.summary_llm_lost],
    ]
      .filter(([, summary]) => summary)
      .map(([label, summary]) => ({ name: label, index, summary, planned: arm.runs.length })),
  );

export function armsTable(result) {
  const columns = [
    "Arm",
    "Runs",
    `Episodes to a gap of ${result.target_gap}`,
    "Final gap",
    "True machines",
    "LLM queries",
    "Time",
  ];
  const rows = summariesOf(result).map(({ name, index, summary, planned }) => [
    keyed(name, index),
    `${summary.runs} of ${planned}`,
    summary.episodes_to_gap ? withInterval(summary.episodes_to_gap, episodes) : "no exact gap",
    summary.nash_gap
      ? withInterval(summary.nash_gap, figure)
      : ["estimate: ≥ ", withInterval(summary.gap_lower_bound, figure)],
    summary.equivalent === null ? "–" : `${summary.equivalent} of ${summary.runs}`,
    figure(summary.queries_used.median),
    duration(summary.seconds.median),
  ]);
  return table(columns, rows);
}

const episodes = (value) => (value === null ? "never" : count(Math.round(value)));

const withInterval = ({ median, low, high }, write) => [
  el("strong", write(median)),
  el("span.quiet", ` (${write(low)} to ${write(high)})`),
];

function banded(curve, measure) {
  const edge = (side) => curve.map((point) => measure(point)[side]);
  return { ...along(curve, (point) => measure(point).median), band: [edge("low"), edge("high")] };
}

export const medianGaps = (result) =>
  summariesOf(result).map(({ name, index, summary: { curve } }) => {
    const isExact = curve.every((point) => point.nash_gap);
    const style = isExact ? { name } : { name: `${name} (estimated lower bound)`, dash: "dash" };
    return {
      ...style,
      colour: colourOf(index),
      ...banded(curve, (point) => point.nash_gap ?? point.gap_lower_bound),
    };
  });

export const medianValues = (result) =>
  summariesOf(result).flatMap(({ name, index, summary: { curve, values } }) =>
    Object.keys(values).map((player, at) => ({
      name: `${name}: ${player}`,
      colour: colourOf(index),
      dash: dashOf(at),
      ...banded(curve, (point) => point.values[player]),
    })),
  );
