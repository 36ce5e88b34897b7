// A DFA that an LLM wrote, with the exchange that led to it.

import { el } from "../dom.js";
import { plural } from "../format.js";
import { downloads, machineFiles } from "../parts/downloads.js";
import { drawing } from "../parts/drawings.js";
import { card, table } from "../parts/layout.js";
import { empty } from "../parts/states.js";
import { transcript } from "../parts/transcript.js";
import { plainView } from "./plain.js";

export const dfaView = () => plainView("Waiting for the LLM…", render);

function render({ dfa, request, backend, queries_used: queries, transcript: exchanges }, job) {
  const meanings = Object.entries(request.propositions).map(([name, text]) => [
    el("code", name),
    text,
  ]);
  const task = [el("blockquote", request.task), table(["Proposition", "Meaning"], meanings)];
  return [
    el(
      "div.columns",
      card(
        "Advice",
        "A double ring marks an accepting state.",
        dfa ? drawing(dfa) : empty("No reply stood within the budget."),
      ),
      card("Task", null, task),
    ),
    card(
      "Exchange",
      `${plural(queries, "query", "queries")} to ${backend}`,
      exchanges.length ? transcript(exchanges) : empty("Nothing was asked."),
    ),
    downloads(job, ...(dfa ? [["DFA", machineFiles(dfa, "advice")]] : [])),
  ];
}
