// What stands in for content: empty, loading and failed.

import { el, fill } from "../dom.js";

export const empty = (...content) => el("div.placeholder", el("p", content));

export const loading = (text) =>
  el("div.placeholder", { role: "status" }, el("span.spinner"), el("p", text));

export const failure = (error, retry) =>
  el(
    "div.notice.bad",
    { role: "alert" },
    el("span", error.message),
    retry && el("button", { type: "button", onclick: retry }, "Try again"),
  );

/** Fill `element` with what `make` resolves to, showing the wait and any failure. */
export function awaited(element, text, make) {
  const attempt = () => {
    fill(element, loading(text));
    make().then(
      (content) => fill(element, content),
      (error) => fill(element, failure(error, attempt)),
    );
  };
  attempt();
  return element;
}

/** Do `work` for a button: once at a time, with any failure shown in `problems`. */
export async function busy(button, problems, work) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true"; // `disabled` would drop the keyboard's focus
  fill(problems);
  try {
    await work();
  } catch (error) {
    fill(problems, failure(error)).scrollIntoView({ block: "nearest" });
  } finally {
    button.ariaBusy = null;
  }
}

export function action(selector, label, problems, work) {
  const onclick = () => busy(button, problems, work);
  const button = el(selector, { type: "button", onclick }, label);
  return button;
}
