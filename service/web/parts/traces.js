// Traces as a row of steps, and the counterexamples of a run.

import { el } from "../dom.js";
import { count, figure, plural } from "../format.js";
import { folded } from "./layout.js";

const UNFOLDED = 6;
const MOST_STEPS = 60;

/** Equal steps in a row are shown once, with their number. `wrong` marks one step. */
export function steps({ labels, rewards = [] }, wrong = Infinity) {
  const stretches = [];
  labels.forEach((label, step) => {
    const [text, reward, side] = [label.join(", "), rewards[step], Math.sign(step - wrong)];
    const last = stretches.at(-1);
    if (last?.text === text && last.reward === reward && last.side === side) last.times++;
    else stretches.push({ text, reward, side, times: 1 });
  });
  const end = Math.max(stretches.findIndex(({ side }) => side === 0) + 1, MOST_STEPS);
  const shown = stretches.slice(end - MOST_STEPS, end).map(chip);
  return el("p.steps", end > MOST_STEPS && "…", shown, end < stretches.length && "…");
}

/** `side` is -1 before the wrong step, 0 at it and 1 after it. */
function chip({ text, reward, side, times }) {
  if (!text && !reward && side !== 0) {
    return el("span.skipped", { title: plural(times, "empty step") }, `·${count(times)}·`);
  }
  const payment = Boolean(reward) && el("b", ` ${reward > 0 ? "+" : ""}${figure(reward)}`);
  const selector = ["code.chip", "mark.chip", "code.chip.later"][side + 1];
  return el(selector, text || "∅", payment, times > 1 && ` ×${count(times)}`);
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
