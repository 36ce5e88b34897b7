// A run: its curves as it trains, then its certificate, replay and machines.

import { el, fill } from "../dom.js";
import { colourOf, count, duration, plural } from "../format.js";
import { Chart, along, gapSeries } from "../parts/charts.js";
import { downloads, machineFiles, policyFiles } from "../parts/downloads.js";
import { card, tile, tiles } from "../parts/layout.js";
import { replayOf } from "../parts/replay.js";
import { empty } from "../parts/states.js";
import { certificateTiles } from "./analysis.js";
import { Machines, evidenceCards } from "./players.js";

const GAP_COLOUR = "#0f766e";

export function runView(job, signal) {
  const gap = new Chart("The Nash gap over episodes", signal);
  const returns = new Chart("Each player's return over episodes", signal);
  const [figures, rest] = [el("div"), el("div.stack")];
  const stage = el("div.grows", empty("The policy plays here when training ends."));
  const plot = (curve) => {
    gap.show(gapSeries(curve, { colour: GAP_COLOUR }));
    returns.show(returnSeries(curve));
  };
  const live = [];
  const update = ({ curve = [] }) => {
    if (!curve.length) return;
    live.push(...curve);
    plot(live);
    const last = live.at(-1);
    fill(
      figures,
      tiles(certificateTiles(last), tile("Episodes", count(last.episodes), "at the last point")),
    );
  };
  const end = (ended) => {
    const { result } = ended;
    if (result) {
      const machines = new Machines(result);
      plot(result.curve);
      fill(figures, tiles(certificateTiles(result), effortTiles(result)));
      fill(stage, replay(ended, signal, machines));
      fill(rest, machines.element, evidenceCards(result), filesOf(ended));
    } else fill(stage, empty("Training did not finish, so there is no policy to play."));
    [gap, returns].forEach((chart) => chart.close());
  };
  const panels = el(
    "div.run-panels",
    card("Replay", null, stage),
    card("Nash gap", "0 is an equilibrium", gap.element),
    card("Return", "discounted; dotted in training", returns.element),
  );
  return { element: el("div.stack", figures, panels, rest), update, end };
}

function returnSeries(curve) {
  return Object.keys(curve[0]?.values ?? {}).flatMap((name, index) => {
    const style = { colour: colourOf(index), group: name };
    const training = {
      ...style,
      name: `${name}, in training`,
      dash: "dot",
      faint: true,
      listed: false,
    };
    return [
      { ...style, name, ...along(curve, (point) => point.values[name]) },
      { ...training, ...along(curve, (point) => point.returns[name]) },
    ];
  });
}

function effortTiles({ episodes, algorithm, seconds, backend, players }) {
  const total = (measure) =>
    Object.values(players).reduce((sum, player) => sum + measure(player), 0);
  const mistakes = total((player) => player.counterexamples.length);
  return [
    tile("Episodes", count(episodes), `${algorithm}, ${duration(seconds)}`),
    mistakes > 0 &&
      tile(
        "Counterexamples",
        count(mistakes),
        `for ${plural(Object.keys(players).length, "player")}`,
      ),
    backend !== null &&
      tile("LLM queries", count(total((player) => player.queries_used)), `to ${backend}`),
  ];
}

function replay(job, signal, machines) {
  if (job.result.request.game.kind === "environment")
    return empty("A replay needs the game's model, which an environment lacks.");
  return replayOf(job, signal, (automata, index) => machines.light(automata, index));
}

function filesOf(job) {
  const machines = Object.entries(job.result.players)
    .filter(([, { machine }]) => machine)
    .map(([name, { machine }]) => [`Machine of ${name}`, machineFiles(machine, `machine-${name}`)]);
  return downloads(job, ["Policy", policyFiles(job)], ...machines);
}
