// The pieces that pages are laid out with.

import { el } from "../dom.js";
import { colourOf } from "../format.js";

const TONES = { succeeded: "good", failed: "bad", running: "live" };

export const heading = (title, summary) => el("header.heading", el("h1", title), el("p", summary));

export const card = (title, note, ...content) =>
  el("section.card", el("header", el("h2", title), note && el("p.quiet", note)), content);

export const badge = (text, tone = "plain") => el(`span.badge.${tone}`, text);

export const statusBadge = (status) => badge(status, TONES[status]);

export const tile = (name, value, note) =>
  el("div.tile", el("dt", name), el("dd.figure", value), el("dd.quiet", note));

export const tiles = (...content) => el("dl.tiles", content);

/** A player's or an arm's name, with the colour that it has in the charts. */
export const keyed = (name, index) =>
  el("span.keyed", { style: `--key: ${colourOf(index)}` }, name);

export const warnings = (notices) =>
  notices.length > 0 &&
  el(
    "ul.notice.warning",
    notices.map(({ message }) => el("li", message)),
  );

export function table(columns, rows) {
  const head = el(
    "tr",
    columns.map((name) => el("th", { scope: "col" }, name)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      cells.map((cell) => el("td", cell)),
    ),
  );
  return el("div.scrolls", el("table", el("thead", head), el("tbody", body)));
}

/** A disclosure whose content is made when it is first opened. */
export function folded(summary, make) {
  const details = el("details", el("summary", summary));
  details.addEventListener("toggle", () => details.append(make()), { once: true });
  return details;
}
