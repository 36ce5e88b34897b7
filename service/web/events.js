// A job's events. EventSource cannot send a token, so they are read with fetch.

import { Refusal, hasEnded, pause, send } from "./api.js";

const RETRY_MILLISECONDS = 1000;

/** Each event once, until the job ends. `onLink` hears when the connection is lost or made. */
export async function* eventsOf(id, signal, onLink = () => {}) {
  let lastId = "0";
  for (;;) {
    let ended = false;
    try {
      const headers = { "Last-Event-ID": lastId };
      const response = await send({ path: `v1/jobs/${id}/events` }, { signal, headers });
      onLink(true);
      for await (const fields of messages(response)) {
        const event = JSON.parse(fields.data);
        [lastId, ended] = [fields.id, hasEnded(event)];
        yield event;
      }
    } catch (error) {
      if (signal.aborted || (error instanceof Refusal && error.status < 500)) throw error;
    }
    if (ended) return;
    onLink(false);
    await pause(RETRY_MILLISECONDS, signal);
  }
}

async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const blocks = (unfinished + chunk.value).split("\n\n");
    unfinished = blocks.pop();
    for (const block of blocks) {
      const lines = block.split("\n").map((line) => line.split(/: (.*)/s));
      const fields = Object.fromEntries(lines);
      if (fields.data) yield fields;
    }
  }
}
