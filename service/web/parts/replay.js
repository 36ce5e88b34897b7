// Step through an episode that the service has sampled from a run's policy.

import { ask } from "../api.js";
import { showCurl } from "../curl.js";
import { el, fill } from "../dom.js";
import { figure } from "../format.js";
import { Board } from "./board.js";
import { keyed } from "./layout.js";
import { action, awaited } from "./states.js";

const STEP_MILLISECONDS = 420;

/** `onFrame(automata, index)` hears of each frame that is shown. */
export function replayOf(job, signal, onFrame) {
  const player = new Player(onFrame, signal);
  const problems = el("div");
  const episode = (seed) => ({ path: `v1/jobs/${job.id}/replay?seed=${seed}` });
  const another = action("button", "New episode", problems, async () => {
    const call = episode(player.replay.seed + 1);
    showCurl(call);
    player.load(await ask(call, signal));
  });
  return awaited(el("div.replay"), "Playing an episode…", async () => {
    player.load(await ask(episode(0), signal));
    const controls = el("div.transport", player.toggle, player.slider, another);
    return [player.stage, controls, player.readout, problems];
  });
}

class Player {
  stage = el("div.stage");
  readout = el("div.readout");
  toggle = el(
    "button.toggle",
    { onclick: () => (this.#timer ? this.#pause() : this.#play()) },
    "Play",
  );
  slider = el("input", {
    type: "range",
    "aria-label": "Step",
    oninput: () => (this.#pause(), this.#show(this.slider.valueAsNumber)),
  });
  #timer = null;
  #board;
  #onFrame;

  constructor(onFrame, signal) {
    this.#onFrame = onFrame;
    signal.addEventListener("abort", () => this.#pause());
  }

  load(replay) {
    this.#pause();
    this.replay = replay;
    this.#board = replay.grid && new Board(replay.grid, Object.keys(replay.automata));
    fill(this.stage, this.#board?.element);
    this.slider.max = this.#last;
    this.#show(0);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) this.#play();
  }

  get #last() {
    return this.replay.frames.length - 1;
  }

  #play() {
    if (this.slider.valueAsNumber === this.#last) this.#show(0);
    this.toggle.textContent = "Pause";
    this.#timer = setInterval(() => {
      this.#show(Math.min(this.slider.valueAsNumber + 1, this.#last));
      if (this.slider.valueAsNumber === this.#last) this.#pause();
    }, STEP_MILLISECONDS);
  }

  #pause() {
    clearInterval(this.#timer);
    this.#timer = null;
    this.toggle.textContent = "Play";
  }

  #show(index) {
    const frames = this.replay.frames.slice(0, index + 1);
    this.slider.value = index;
    if (this.#board) this.#board.show(frames.map(({ state }) => state));
    else fill(this.stage, el("p.quiet", "State"), el("p.figure", frames[index].state));
    fill(this.readout, this.#describe(frames));
    this.#onFrame(this.replay.automata, index);
  }

  #describe(frames) {
    const [step, { label, actions }] = [frames.length - 1, frames.at(-1)];
    const ending = step === this.#last && (this.replay.finished ? ", finished" : ", cut short");
    const moves = Object.keys(this.replay.automata).map((name, index) => {
      const earned = frames.slice(1).reduce((sum, { rewards }) => sum + rewards[name], 0);
      return el(
        "span",
        keyed(name, index),
        step > 0 && ` ${actions[name]}, total ${figure(earned)}`,
      );
    });
    const position = el("strong", `Step ${step} of ${this.#last}`, ending);
    return [
      el(
        "p",
        position,
        label.map((name) => el("code.chip", name)),
      ),
      el("p", moves),
    ];
  }
}
