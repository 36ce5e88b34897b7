// The form that turns a task in words into a DFA.

import { get } from "../api.js";
import { el } from "../dom.js";
import {
  byName,
  field,
  integerInput,
  jobForm,
  numberIn,
  offer,
  row,
  rowList,
  withGuide,
} from "../parts/forms.js";
import { heading } from "../parts/layout.js";
import { action } from "../parts/states.js";

const scripted = (key) =>
  JSON.stringify({
    initial: "start",
    accepting: ["out"],
    transitions: [
      { from: "start", when: key, to: "holding" },
      { from: "holding", when: "door", to: "out" },
    ],
  });

const REPAIR = {
  task: "Take the key, then open the door.",
  propositions: [
    ["key", "you pick up the key"],
    ["door", "you are at the door"],
  ],
  replies: [[scripted("gold_key")], [scripted("key")]],
};

export async function advisePage({ signal }) {
  const { backends } = await get("v1/backends", signal);
  const usual = backends.find((backend) => backend.default).name;
  const choices = backends.map(({ name, model }) => [
    name,
    name === model ? name : `${name}: ${model}`,
  ]);
  const inputs = {
    task: el("textarea", { rows: 3, required: true, placeholder: REPAIR.task }),
    propositions: rowList("Propositions", "proposition", propositionRow),
    backend: offer(el("select", { onchange: () => showReplies(inputs) }), choices, usual),
    budget: integerInput({ placeholder: "default" }),
    log: el("input", { type: "file" }),
    replies: rowList("Scripted replies, which the mock gives in turn", "reply", replyRow),
  };
  inputs.propositions.set([[], []]);
  showReplies(inputs);
  return [
    heading(
      "Advise",
      "An LLM writes a task as a DFA. A reply that is invalid or refuted goes back for repair.",
    ),
    withGuide(formOf(inputs), guide(inputs, usual === "mock")),
  ];
}

function formOf(inputs) {
  const { task, propositions, backend, budget, log, replies } = inputs;
  return jobForm(
    {
      path: "v1/dfas",
      verb: "Write the DFA",
      example: '{"llm": {"temperature": 0}}',
      describe: () => requestOf(inputs),
    },
    field("Task", task),
    propositions.element,
    row(field("Backend", backend), field("Budget of queries", budget)),
    replies.element,
    field("Log (optional)", log, "A reply that rejects a rewarded trace in it is sent back."),
  );
}

function requestOf({ task, propositions, backend, budget, log, replies }) {
  const script = replies.element.hidden ? [] : replies.read().filter(Boolean);
  const llm = {
    backend: backend.value,
    budget: numberIn(budget),
    replies: script.length ? script : undefined,
  };
  const given = propositions.read().filter(([name, meaning]) => name || meaning);
  const body = { task: task.value, propositions: byName(given, "Propositions"), llm };
  return { body, file: log.files[0], name: task.value };
}

const showReplies = ({ replies, backend }) => (replies.element.hidden = backend.value !== "mock");

function propositionRow(name = "", meaning = "") {
  const fields = [
    el("input.code", {
      "aria-label": "Name",
      placeholder: "name",
      value: name,
      spellcheck: "false",
    }),
    el("input.wide", {
      "aria-label": "Meaning",
      placeholder: "what it means when true",
      value: meaning,
    }),
  ];
  return { fields, read: () => fields.map((input) => input.value.trim()) };
}

function replyRow(reply = "") {
  const text = el("textarea.code", { rows: 3, "aria-label": "Reply", spellcheck: "false" }, reply);
  return { fields: text, read: () => text.value };
}

function guide(inputs, hasNoModel) {
  const problems = el("div");
  const use = ({ task, propositions, replies = [] }) => {
    inputs.task.value = task;
    inputs.propositions.set(propositions);
    inputs.replies.set(replies);
    if (replies.length) inputs.backend.value = "mock";
    showReplies(inputs);
  };
  return [
    el("h2", "Try an example"),
    action("button", "The factory task", problems, async () => use(await factoryTask())),
    action("button", "A scripted repair", problems, () => use(REPAIR)),
    problems,
    hasNoModel &&
      el(
        "p.notice.warning",
        "No model is set up, so a mock answers. It knows the bundled games' tasks, or gives the replies that you script. ",
        "For a real one, start the service with KIBITZ_LLM_MODEL and KIBITZ_LLM_BASE_URL.",
      ),
  ];
}

async function factoryTask() {
  const { players, propositions } = await get("v1/games/factory");
  const [{ task, sees }] = players;
  return { task, propositions: sees.map((name) => [name, propositions[name].meaning]) };
}
