// Fields, and the form that makes a job of them.

import { startJob } from "../api.js";
import { el, fill } from "../dom.js";
import { busy } from "./states.js";

export const field = (label, control, hint) =>
  el("label.field", el("span", label), control, hint && el("small", hint));

export const row = (...fields) => el("div.fields", fields);

export const integerInput = (attributes) =>
  el("input", { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER, ...attributes });

export const decimalInput = (attributes) =>
  el("input", { type: "number", min: 0, step: "any", ...attributes });

/** Undefined for a blank input, which leaves the field to the service's default. */
export const numberIn = (input) => (input.value === "" ? undefined : input.valueAsNumber);

/** Give a select these [value, text] choices, keeping its value if that is among them. */
export function offer(select, choices, wanted = select.value) {
  fill(
    select,
    choices.map(([value, text]) => el("option", { value }, text)),
  );
  if (choices.some(([value]) => value === wanted)) select.value = wanted;
  return select;
}

export function parseObject(text, place) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new Error(`${place}: this is not JSON. ${error.message}`);
  }
  if (value?.constructor !== Object) throw new Error(`${place}: give a JSON object`);
  return value;
}

/** An object from [name, value] pairs, in which a repeated name would silently replace another. */
export function byName(pairs, place) {
  const names = pairs.map(([name]) => name);
  const repeated = names.find((name, index) => names.indexOf(name) < index);
  if (repeated !== undefined) throw new Error(`${place}: "${repeated}" is listed twice`);
  return Object.fromEntries(pairs);
}

/** Rows that can be added and removed. `makeRow(...values)` gives {fields, read}. */
export function rowList(legend, noun, makeRow) {
  const list = el("div.rows");
  const readers = new WeakMap();
  const add = (values = []) => {
    const { fields, read } = makeRow(...values);
    const onclick = () => (line.remove(), more.focus());
    const remove = el(
      "button",
      { type: "button", "aria-label": `Remove this ${noun}`, onclick },
      "×",
    );
    const line = el("div.fields", fields, remove);
    readers.set(list.appendChild(line), read);
    return line;
  };
  const onclick = () => add().querySelector("input, textarea").focus();
  const more = el("button", { type: "button", onclick }, `Add ${noun}`);
  return {
    element: el("fieldset", el("legend", legend), list, more),
    set: (rows) => (fill(list), rows.forEach((values) => add(values))),
    read: () => [...list.children].map((line) => readers.get(line)()),
  };
}

/** `describe()` gives the request as {body, file?, name?}. The user's own JSON goes over it. */
export function jobForm({ path, verb, example, describe }, ...fields) {
  const name = el("input", { maxlength: 200 });
  const extra = el("textarea.code", { rows: 3, placeholder: example, spellcheck: "false" });
  const submit = el("button.primary", verb);
  const problems = el("div");
  const start = async () => {
    const { body, file, name: usualName } = await describe();
    const own = extra.value.trim() ? parseObject(extra.value, "Other fields") : {};
    const query = new URLSearchParams({ name: name.value.trim() || oneLine(usualName) });
    await startJob({ path: `${path}?${query}`, body: merged(body, own), file });
  };
  const onsubmit = (event) => (event.preventDefault(), busy(submit, problems, start));
  const more = el(
    "details",
    el("summary", "More options"),
    field("Job name", name),
    field("Other fields", extra, "Any field of the API's request, as JSON."),
  );
  return el("form.card", { onsubmit }, fields, more, problems, el("div", submit));
}

function oneLine(text) {
  const letters = [...text.replace(/[\s\p{Cc}]+/gu, " ").trim()];
  return letters.length > 80 ? `${letters.slice(0, 79).join("")}…` : letters.join("") || "Unnamed";
}

function merged(body, own) {
  const llm = (body.llm || own.llm) && { ...body.llm, ...own.llm };
  return { ...body, ...own, llm };
}

export const withGuide = (form, ...guide) => el("div.with-guide", form, el("aside", guide));
