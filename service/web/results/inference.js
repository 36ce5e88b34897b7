// A machine learned from traces. While the search goes on, the best one so far.

import { el, fill } from "../dom.js";
import { count, duration, plural } from "../format.js";
import { downloads, machineFiles } from "../parts/downloads.js";
import { drawing } from "../parts/drawings.js";
import { card, folded, table, tile, tiles } from "../parts/layout.js";
import { steps } from "../parts/traces.js";
import { transcript } from "../parts/transcript.js";
import { plainView } from "./plain.js";

const REDRAW_MILLISECONDS = 1000;

export function inferenceView(job, signal) {
  const plain = plainView("Searching…", render);
  let [best, timer] = [null, null];
  const showBest = () => {
    timer = null;
    const note = `${plural(best.states, "state")}; at least ${best.lower_bound} are needed`;
    if (!signal.aborted)
      fill(
        plain.element,
        card("The best machine so far", note, best.machine && drawing(best.machine)),
      );
  };
  const update = ({ progress }) => {
    if (!progress.states) return;
    best = progress;
    timer ??= setTimeout(showBest, REDRAW_MILLISECONDS);
  };
  const end = (ended) => {
    clearTimeout(timer);
    if (best && !ended.result) showBest();
    else plain.end(ended);
  };
  return { element: plain.element, update, end };
}

function render(result, job) {
  const { machine, alternative, request } = result;
  const edges = machine.transitions.map((edge, index) => [
    edge.from,
    el("code", edge.when),
    edge.to,
    edge.reward,
    count(result.support[index]),
  ]);
  const listEdges = () => table(["From", "When", "To", "Reward", "Steps that take it"], edges);
  return [
    tiles(
      tile("States", result.states, result.minimal ? "proved minimal" : "not proved minimal"),
      tile("Lower bound", result.lower_bound, "no smaller machine fits"),
      request.traces &&
        tile("Traces", count(request.traces.count), plural(request.traces.steps, "step")),
      tile("Time", duration(result.seconds), "to search and prove"),
    ),
    card(
      "Reward machine",
      "A double ring marks the end of the task.",
      drawing(machine),
      folded("Transitions, and the evidence for each", listEdges),
    ),
    Boolean(alternative?.machine) &&
      card(
        "Another machine that fits",
        "The two differ on these labels.",
        steps({ labels: alternative.witness }),
        drawing(alternative.machine),
      ),
    result.advice.length > 0 &&
      card(
        "Advice that stands",
        null,
        el(
          "div.drawings",
          result.advice.map((dfa) => drawing(dfa)),
        ),
      ),
    result.transcript.length > 0 && card("Exchange", null, transcript(result.transcript)),
    downloads(job, ["Machine", machineFiles(machine, "machine")]),
  ];
}
