// The form that starts an experiment.

import { el } from "../dom.js";
import {
  byName,
  decimalInput,
  field,
  integerInput,
  jobForm,
  numberIn,
  row,
  rowList,
  withGuide,
} from "../parts/forms.js";
import { heading } from "../parts/layout.js";
import { GameChoice, learnerChoice } from "../parts/training.js";

const MOST_SEEDS = 10_000;

export async function comparePage({ signal, query }) {
  const game = await GameChoice.load(signal, query.get("game"));
  const arms = rowList("Arms", "arm", (...values) => armRow(game, ...values));
  arms.set([
    ["advice", "llm"],
    ["no advice", "none"],
  ]);
  const seeds = integerInput({ min: 1, max: MOST_SEEDS, value: 6, required: true });
  const episodes = integerInput({ placeholder: "the method's default" });
  const gap = decimalInput({ value: 0.02, placeholder: "never" });
  const describe = async () => {
    const shared = { episodes: numberIn(episodes), stop_at_gap: numberIn(gap) };
    const options = (await Promise.all(arms.read())).map(([name, own]) => [
      name,
      { ...own, ...shared },
    ]);
    const body = {
      game: await game.read(),
      arms: byName(options, "Arms"),
      seeds: [...Array(numberIn(seeds)).keys()],
    };
    return { body, name: game.name };
  };
  const form = jobForm(
    {
      path: "v1/experiments",
      verb: "Start the experiment",
      example: '{"share_advice": true}',
      describe,
    },
    game.fields,
    arms.element,
    row(field("Seeds", seeds), field("Episodes", episodes), field("Stop at a gap of", gap)),
  );
  return [
    heading("Compare", "Train each arm with each seed, and compare the medians."),
    withGuide(
      form,
      el("h2", "Arms and seeds"),
      el(
        "p",
        "An arm is a method with its advice. Each seed of each arm is a run of its own, which you can open.",
      ),
      el("p", "Bands are 95% bootstrap intervals of the median."),
    ),
  ];
}

function armRow(game, name = "", advice = "none") {
  const title = el("input", { value: name, required: true, maxlength: 200 });
  const learner = learnerChoice(game, advice);
  return {
    fields: [field("Arm name", title), learner.fields],
    read: async () => [title.value, await learner.read()],
  };
}
