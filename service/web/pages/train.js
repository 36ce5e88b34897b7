// The form that starts a run.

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
import { GameChoice, learnerChoice } from "../parts/training.js";

export async function trainPage({ signal, query }) {
  const game = await GameChoice.load(signal, query.get("game"));
  const learner = learnerChoice(game);
  const episodes = integerInput({ placeholder: "the method's default" });
  const gap = decimalInput({ placeholder: "never" });
  const seed = integerInput({ placeholder: "0" });
  const describe = async () => ({
    name: game.name,
    body: {
      game: await game.read(),
      ...(await learner.read()),
      episodes: numberIn(episodes),
      stop_at_gap: numberIn(gap),
      seed: numberIn(seed),
    },
  });
  const form = jobForm(
    {
      path: "v1/runs",
      verb: "Start the run",
      example: '{"epsilon": 0.1, "llm": {"budget": 5}}',
      describe,
    },
    game.fields,
    row(learner.fields),
    row(field("Episodes", episodes), field("Stop at a gap of", gap), field("Seed", seed)),
  );
  return [
    heading("Train", "Train agents on a game, and certify the policy that they reach."),
    withGuide(
      form,
      el("h2", "The Nash gap"),
      el(
        "p",
        "It is the most that any player could gain by changing its own play. At 0, the policy is an equilibrium.",
      ),
      el("h2", "Advice"),
      el(
        "p",
        "Advice guides play and the search for each machine. Choose the bundled wrong advice to see play refute it.",
      ),
    ),
  ];
}
