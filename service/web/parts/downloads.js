// Buttons that save files. A plain link could not carry the token.

import { send } from "../api.js";
import { showCurl } from "../curl.js";
import { el } from "../dom.js";
import { card } from "./layout.js";
import { action } from "./states.js";

const FORMATS = { svg: "SVG", json: "JSON", dot: "DOT", txt: ".txt" };
const KEPT_MILLISECONDS = 60_000;

/** A group is [title, files], and a file is {label, saveAs} with the call that fetches it. */
export function downloads(job, ...groups) {
  const problems = el("div");
  const own = [
    { label: "Result", path: `v1/jobs/${job.id}`, saveAs: `${job.kind}-${job.id}.json` },
    { label: "Request", path: `v1/jobs/${job.id}/request`, saveAs: `request-${job.id}.json` },
  ];
  const lines = [["Job", own], ...groups].map(([title, files]) => {
    const buttons = files.map((file) => action("button", file.label, problems, () => save(file)));
    return el("div", { role: "group", "aria-label": title }, el("span.quiet", title), buttons);
  });
  return card("Downloads", null, el("div.downloads", lines), problems);
}

export const machineFiles = (machine, stem) =>
  Object.entries(FORMATS).map(([to, label]) => ({
    label,
    method: "POST",
    path: "v1/machines/convert",
    body: { machine, to },
    saveAs: `${stem}.${to}`,
    member: "text",
  }));

export const policyFiles = ({ id }) => [
  { label: "Compact (.npz)", path: `v1/jobs/${id}/policy?format=npz`, saveAs: `policy-${id}.npz` },
  { label: "JSON", path: `v1/jobs/${id}/policy`, saveAs: `policy-${id}.json` },
];

async function save(file) {
  showCurl(file);
  const response = await send(file);
  const data = file.member ? (await response.json())[file.member] : await response.blob();
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  el("a", { href, download: file.saveAs }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MILLISECONDS);
}
