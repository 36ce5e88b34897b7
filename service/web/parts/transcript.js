// What was said to the LLM, and what came of each reply.

import { el } from "../dom.js";
import { duration, plural } from "../format.js";
import { drawing } from "./drawings.js";
import { badge, folded } from "./layout.js";

const VERDICTS = {
  stands: ["stands", "good"],
  invalid: ["invalid", "bad"],
  accepts_nothing: ["accepts nothing", "bad"],
  accepts_everything: ["accepts everything", "warning"],
  refuted: ["refuted by a trace", "warning"],
  failed: ["no reply", "bad"],
};

export const transcript = (exchanges) => el("ol.timeline.exchanges", exchanges.map(exchangeItem));

function exchangeItem(exchange, index, all) {
  const { prompt, reply, thinking, refusal, problem, dfa, mended, repeats, verdict } = exchange;
  const isRepair = all.slice(0, index).some((earlier) => earlier.verdict !== "failed");
  return el(
    "li",
    el(
      "p.line",
      el("strong", isRepair ? "Repair" : "Query"),
      badge(...VERDICTS[verdict]),
      mended && badge("mended to fit the traces", "good"),
      repeats !== null && badge(`same answer as ${repeats + 1}`),
      exchange.cut_short && badge("cut short", "warning"),
      el("span.quiet", costOf(exchange)),
    ),
    folded("Prompt", () => promptOf(prompt)),
    thinking !== "" && folded("Reasoning", () => text(thinking)),
    (reply || refusal) && text(reply || refusal),
    problem !== "" && el("p.notice.warning", problem),
    exchange.read_as &&
      folded("The stages as read", () => text(JSON.stringify(exchange.read_as, null, 1))),
    dfa && folded("The DFA in this reply", () => drawing(dfa)),
    mended && folded("The mended stages", () => text(JSON.stringify(mended, null, 1))),
  );
}

const text = (content) => el("pre", { tabindex: 0 }, content);

const message = ({ role, content }) => el("div.message", el("small", role), text(content));

/** The last message is the task or the repair. Those before it are mostly worked examples. */
function promptOf(messages) {
  const earlier = messages.slice(0, -1);
  const listEarlier = () => el("div", earlier.map(message));
  const summary = plural(earlier.length, "earlier message");
  return el("div", earlier.length > 0 && folded(summary, listEarlier), message(messages.at(-1)));
}

function costOf({ model, completion_tokens: tokens, seconds }) {
  const parts = [model, tokens && plural(tokens, "token"), seconds && duration(seconds)];
  return parts.filter(Boolean).join(" · ");
}
