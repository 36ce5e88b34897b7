// The choices that runs and experiments share: the game, the method and the advice.

import { get } from "../api.js";
import { el } from "../dom.js";
import { plural } from "../format.js";
import { field, offer, parseObject } from "./forms.js";

// The service's default comes first.
const METHODS = [
  ["stochq-plan", "learns machines, and plans"],
  ["stochq-rm", "learns machines and Q-values"],
  ["qrm-sg", "is given the true machines"],
  ["policy-gradient", "takes any number of players"],
  ["nash-q", "has no memory"],
  ["nash-qas", "remembers propositions"],
  ["maddpg-sg", "deep, with no memory"],
  ["maddpg-as", "deep, remembers propositions"],
];

const OWN_GAME = "file";

export const learnsMachines = (method) => ["stochq-rm", "stochq-plan"].includes(method);

/** Sends a `change` event when another game is chosen. */
export class GameChoice extends EventTarget {
  #games;
  #select = el("select");
  #file = el("input", { type: "file", accept: ".json" });

  static async load(signal, wanted) {
    return new GameChoice(await get("v1/games", signal), wanted ?? "factory");
  }

  constructor({ games, environments }, wanted) {
    super();
    this.#games = new Map(games.map((game) => [game.name, game]));
    const described = ({ name, kind, players }) =>
      `${name}: ${kind}, ${plural(players.length, "player")}`;
    const choices = [
      ...games.map((game) => [game.name, described(game)]),
      ...environments.map((name) => [`env:${name}`, `${name}: installed environment`]),
      [OWN_GAME, "Your own game, from a file…"],
    ];
    const upload = field("Game file", this.#file, "A table or a grid, as JSON.");
    const changed = () => {
      this.#file.required = this.#select.value === OWN_GAME;
      upload.hidden = !this.#file.required;
      this.dispatchEvent(new Event("change"));
    };
    this.#select.addEventListener("change", changed);
    this.fields = [field("Game", offer(this.#select, choices, wanted)), upload];
    changed();
  }

  /** Undefined for a game that is not bundled. */
  get bundled() {
    return this.#games.get(this.#select.value);
  }

  get name() {
    return this.#file.required ? this.#file.files[0].name : this.#select.value;
  }

  async read() {
    if (this.bundled) return this.name;
    if (this.#file.required) return parseObject(await this.#file.files[0].text(), this.name);
    return { kind: "environment", name: this.name.slice("env:".length) };
  }
}

/** A method and its advice. `read()` resolves to those fields of a run. */
export function learnerChoice(game, wanted = "llm") {
  const methods = METHODS.map(([name, trait]) => [name, `${name}: ${trait}`]);
  const algorithm = offer(el("select.method"), methods);
  const advice = el("select", { onchange: () => (wanted = advice.value) });
  const offerAdvice = () => {
    advice.disabled = !learnsMachines(algorithm.value);
    offer(advice, advice.disabled ? [["none", "None"]] : adviceChoices(game.bundled), wanted);
  };
  algorithm.addEventListener("change", offerAdvice);
  const suitGame = () => {
    if (game.bundled?.players.length > 2) algorithm.value = "policy-gradient";
    offerAdvice();
  };
  game.addEventListener("change", suitGame);
  suitGame();
  const read = async () => {
    const isWord = ["llm", "none"].includes(advice.value);
    const given = isWord ? advice.value : (await get(`v1/games/${game.name}/advice`))[advice.value];
    return { algorithm: algorithm.value, advice: given };
  };
  return { fields: [field("Method", algorithm), field("Advice", advice)], read };
}

function adviceChoices(bundled) {
  const hasTasks = !bundled || bundled.advice.length > 0;
  const sets = (bundled?.advice ?? []).map((name) => [name, `Bundled: ${name}`]);
  return [["none", "None"], ...(hasTasks ? [["llm", "From the LLM"]] : []), ...sets];
}
