// Traces as a row of steps, and the counterexamples of a run.

import { el } from "../dom.js";
import { count, figure, plural } from "../format.js";
import { folded } from "./layout.js";

const UNFOLDED = 6;
const MOST_STEPS = 60;

/** Steps at which nothing happens are counted, not listed. `wrong` marks one step. */
export function steps({ labels, rewards = [] }, wrong) {
  const items = [];
  let quiet = 0;
  const endQuiet = () => {
    if (quiet) items.push({ quiet });
    quiet = 0;
  };
  labels.forEach((label, step) => {
    if (!label.length && !rewards[step] && step !== wrong) return void quiet++;
    endQuiet();
    items.push({ label, reward: rewards[step], isWrong: step === wrong });
  });
  endQuiet();
  const end = Math.max(items.findIndex((item) => item.isWrong) + 1, MOST_STEPS);
  const shown = items.slice(end - MOST_STEPS, end).map(stepChip);
  return el("p.steps", end > MOST_STEPS && "…", shown, end < items.length && "…");
}

function stepChip({ quiet, label, reward, isWrong }) {
  if (quiet) return el("span.skipped", { title: plural(quiet, "empty step") }, `∅×${quiet}`);
  const payment = Boolean(reward) && el("b", ` ${reward > 0 ? "+" : ""}${figure(reward)}`);
  return el(isWrong ? "mark.chip" : "code.chip", label.join(", ") || "∅", payment);
}

export function counterexamples(found) {
  const list = (from, to) =>
    el("ol.timeline", { start: from + 1 }, found.slice(from, to).map(item));
  const rest = found.length - UNFOLDED;
  return [list(0, UNFOLDED), rest > 0 && folded(`${count(rest)} more`, () => list(UNFOLDED))];
}

function item({ episode, step, states, trace }) {
  const outcome = `wrong at step ${step + 1}; the next machine had ${plural(states, "state")}`;
  return el(
    "li.counterexample",
    el("p.line", el("strong", `Episode ${count(episode)}`), el("span.quiet", outcome)),
    steps(trace, step),
  );
}
