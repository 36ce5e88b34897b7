// What a run learned about each player's task, and from what.

import { el } from "../dom.js";
import { Drawing, drawing } from "../parts/drawings.js";
import { badge, card, folded, keyed } from "../parts/layout.js";
import { counterexamples, steps } from "../parts/traces.js";
import { learnsMachines } from "../parts/training.js";
import { transcript } from "../parts/transcript.js";

const TITLES = { advice: "Advice", machine: "Learned machine", true_machine: "True machine" };

/** Each player's advice, learned machine and true machine, side by side. */
export class Machines {
  #drawings = [];
  #titles;

  constructor({ players, algorithm }) {
    this.#titles = learnsMachines(algorithm) ? TITLES : { ...TITLES, machine: "Given machine" };
    const rows = Object.entries(players).map(([name, report], index) =>
      this.#row(name, report, index),
    );
    this.element =
      this.#drawings.length > 0 &&
      card("Machines", "The replay lights the state that each is in.", rows);
  }

  light(automata, index) {
    for (const { name, role, picture } of this.#drawings) {
      const path = automata[name][role];
      picture.light(path[index], path[index - 1]);
    }
  }

  #row(name, report, index) {
    const pictures = Object.keys(TITLES)
      .filter((role) => report[role])
      .map((role) => {
        const picture = new Drawing(report[role], this.#titles[role]);
        this.#drawings.push({ name, role, picture });
        return picture.element;
      });
    const { equivalent, witness, refuted_advice: refuted } = report;
    const verdict = equivalent
      ? badge("equivalent to the true machine", "good")
      : badge("differs from the true machine", "warning");
    const listRefuted = () =>
      el(
        "div.drawings",
        refuted.map((dfa) => drawing(dfa)),
      );
    return (
      pictures.length > 0 &&
      el(
        "div.player",
        el(
          "div.line",
          el("h3", keyed(name, index)),
          equivalent !== null && verdict,
          witness && ["on", steps({ labels: witness })],
        ),
        el("div.drawings", pictures),
        refuted.length > 0 && folded(`Advice that play refuted (${refuted.length})`, listRefuted),
      )
    );
  }
}

export function evidenceCards({ players }) {
  const note = "In the order found. The first wrong step is marked, and ·3· is three empty steps.";
  return [
    byPlayer(players, "Counterexamples", note, "counterexamples", counterexamples),
    byPlayer(players, "Exchanges with the LLM", null, "transcript", transcript),
  ];
}

function byPlayer(players, title, note, field, render) {
  const columns = Object.entries(players).map(
    ([name, report], index) =>
      report[field].length > 0 &&
      el("div.stack", el("h3", keyed(name, index)), render(report[field])),
  );
  return columns.some(Boolean) && card(title, note, el("div.columns", columns));
}
