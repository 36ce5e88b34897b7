// Show the page that the address's hash names.

import { el, fill } from "./dom.js";
import { advisePage } from "./pages/advise.js";
import { comparePage } from "./pages/compare.js";
import { homePage } from "./pages/home.js";
import { inferPage } from "./pages/infer.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { trainPage } from "./pages/train.js";
import { failure, loading } from "./parts/states.js";

const ROUTES = [
  [/^\/?$/, homePage],
  [/^\/advise$/, advisePage],
  [/^\/infer$/, inferPage],
  [/^\/train$/, trainPage],
  [/^\/compare$/, comparePage],
  [/^\/jobs$/, jobsPage],
  [/^\/jobs\/(\w+)$/, jobPage],
];
const main = document.getElementById("main");
let visit = new AbortController();

async function show(event) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const [path, query] = location.hash.slice(1).split("?");
  markNavigation(path);
  fill(main, loading("Loading…"));
  const content = await load(path, new URLSearchParams(query), signal).catch((error) => [
    el("h1", "This page cannot be shown"),
    failure(error, show),
  ]);
  if (signal.aborted) return;
  const heading = fill(main, content).querySelector("h1");
  document.title = path.length > 1 ? `kibitz · ${heading.textContent}` : "kibitz";
  if (event) main.focus({ preventScroll: true });
}

async function load(path, query, signal) {
  for (const [pattern, page] of ROUTES) {
    const match = pattern.exec(path);
    if (match) return page({ signal, query, id: match[1] });
  }
  return [el("h1", "There is no such page"), el("a", { href: "#/" }, "Go to the first page")];
}

function markNavigation(path) {
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = `#${path}`.startsWith(link.hash) ? "page" : null;
  }
}

document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", show);
show();
