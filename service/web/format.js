// Numbers, times and colours, as the page shows them.

const COLOURS = ["#4f46e5", "#c2410c", "#0f766e", "#be185d", "#0369a1", "#a16207", "#475569"];
const NONE = "–";

export const colourOf = (index) => COLOURS[index % COLOURS.length];

export const count = (value) => value?.toLocaleString("en") ?? NONE;

export const plural = (value, one, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;

/** Three significant digits. */
export function figure(value) {
  if (value === null || value === undefined) return NONE;
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e9)) return value.toExponential(1);
  return size >= 1000 ? count(Math.round(value)) : String(Number(value.toPrecision(3)));
}

export const duration = (seconds) =>
  seconds < 120 ? `${Number(seconds.toPrecision(2))} s` : `${count(Math.round(seconds / 60))} min`;

export const moment = (text) =>
  new Date(text).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

const KINDS = { dfa: "Advice", revision: "Batch of traces" };

export const kindName = (kind) => KINDS[kind] ?? kind[0].toUpperCase() + kind.slice(1);
