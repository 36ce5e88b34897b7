// The form that learns a reward machine from a log.

import { el } from "../dom.js";
import {
  decimalInput,
  field,
  integerInput,
  jobForm,
  numberIn,
  row,
  withGuide,
} from "../parts/forms.js";
import { heading } from "../parts/layout.js";

const EXAMPLE = `episode,label,reward,terminated
1,key,0,0
1,,0,0
1,door,1,1
2,door,0,0
2,door,0,0
2,,0,0
3,door,0,0
3,key,0,0
3,key,0,0
3,door,1,1
4,,0,0
4,key,0,0
4,door,1,1
`;

export function inferPage() {
  const log = el("input.dropzone", { type: "file", required: true });
  const seconds = decimalInput({ placeholder: "default" });
  const states = integerInput({ min: 1, placeholder: "any" });
  const tolerance = decimalInput({ placeholder: "0" });
  const describe = () => ({
    body: {
      time_limit: numberIn(seconds),
      max_states: numberIn(states),
      tolerance: numberIn(tolerance),
    },
    file: log.files[0],
    name: log.files[0].name,
  });
  const form = jobForm(
    {
      path: "v1/inferences",
      verb: "Learn the machine",
      example: '{"max_wrong_traces": 2}',
      describe,
    },
    field("Log", log, "Choose a file, or drop it here: CSV, JSON, JSON Lines or Abbadingo."),
    row(
      field("Time limit in seconds", seconds),
      field("Most states", states),
      field("Reward tolerance", tolerance),
    ),
  );
  const useExample = () => {
    const files = new DataTransfer();
    files.items.add(new File([EXAMPLE], "key-and-door.csv"));
    log.files = files.files;
  };
  return [
    heading(
      "Infer",
      "Learn the smallest reward machine that fits a log, with a proof that none is smaller.",
    ),
    withGuide(
      form,
      el("h2", "A log has one row a step"),
      el("pre", EXAMPLE),
      el("button", { onclick: useExample }, "Use this example"),
    ),
  ];
}
