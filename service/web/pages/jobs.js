// The list of jobs. Its filters and its page are in the address.

import { offerCurl } from "../curl.js";
import { el } from "../dom.js";
import { kindName } from "../format.js";
import { jobTable, liveJobs } from "../parts/job-table.js";
import { heading } from "../parts/layout.js";
import { empty } from "../parts/states.js";

const KINDS = ["dfa", "inference", "run", "experiment", "analysis", "hypothesis"];
const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];

export function jobsPage({ signal, query }) {
  const path = query.size ? `v1/jobs?${query}` : "v1/jobs";
  offerCurl({ path });
  const render = ({ jobs, next }) => {
    if (!jobs.length)
      return query.size
        ? empty("No job matches.")
        : empty("No jobs yet. ", el("a", { href: "#/train" }, "Start a run."));
    return el(
      "div",
      jobTable(jobs),
      next !== null && el("a.older", { href: linkWith(query, "before", next) }, "Older jobs"),
    );
  };
  const filters = el(
    "div.filters",
    filter(query, "kind", KINDS),
    filter(query, "status", STATUSES),
  );
  return [
    heading("Jobs", "The newest first."),
    el("section.card", filters, liveJobs(path, signal, render)),
  ];
}

function filter(query, name, values) {
  const links = [null, ...values].map((value) => {
    const attributes = {
      href: linkWith(query, name, value),
      "aria-current": query.get(name) === value && "true",
    };
    return el("a", attributes, value ? kindName(value) : `Any ${name}`);
  });
  return el("div.segments", { role: "group", "aria-label": `Filter by ${name}` }, links);
}

function linkWith(query, name, value) {
  const changed = new URLSearchParams(query);
  changed.delete("before");
  if (value === null) changed.delete(name);
  else changed.set(name, value);
  return changed.size ? `#/jobs?${changed}` : "#/jobs";
}
