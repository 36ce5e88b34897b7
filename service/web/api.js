// Calls to the service. A call is {path, method?, body?, file?}.

import { showCurl } from "./curl.js";
import { askForToken, authorization } from "./token.js";

/** The service answered, and said no. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function send(call, { signal, headers } = {}) {
  for (;;) {
    const credentials = authorization();
    const options = { method: call.method, headers: { ...headers, ...credentials }, signal };
    const response = await fetch(call.path, { ...options, body: encode(call) }).catch((error) => {
      throw signal?.aborted ? error : new Error("The service cannot be reached. Is it running?");
    });
    if (response.ok) return response;
    if (response.status !== 401) throw new Refusal(response.status, await causeOf(response));
    if (!(await askForToken(credentials))) throw new Refusal(401, "This service needs a token.");
  }
}

function encode({ body, file }) {
  if (!file) return body && new Blob([JSON.stringify(body)], { type: "application/json" });
  const form = new FormData();
  form.append("file", file);
  form.append("options", JSON.stringify(body));
  return form;
}

async function causeOf(response) {
  const isOurs = response.headers.get("content-type")?.startsWith("application/json");
  return isOurs ? (await response.json()).detail : `The service answered ${response.status}.`;
}

export const ask = async (call, signal) => (await send(call, { signal })).json();

export const get = (path, signal) => ask({ path }, signal);

/** Make a job, and go to its page. */
export async function startJob(call) {
  const posted = { method: "POST", ...call };
  const job = await ask(posted).finally(() => showCurl(posted));
  location.hash = `#/jobs/${job.id}`;
  showCurl(posted);
}

export const hasEnded = (job) => !["queued", "running"].includes(job.status);

export function pause(milliseconds, signal) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds)).then(() =>
    signal.throwIfAborted(),
  );
}
