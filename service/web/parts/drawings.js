// Automata, as the service draws them.

import { ask } from "../api.js";
import { el } from "../dom.js";
import { awaited } from "./states.js";

const LEAST_SCALE = 0.72; // below this the captions are hard to read, so the picture scrolls
const GREATEST_SCALE = 1.4;
const pictures = new Map();

async function picture(machine) {
  const key = JSON.stringify(machine);
  if (!pictures.has(key)) {
    const drawn = await ask({ method: "POST", path: "v1/machines/draw", body: { machine } });
    pictures.set(key, drawn.svg);
  }
  // The only markup that the page ever parses. The service escapes every name in it.
  return new DOMParser().parseFromString(pictures.get(key), "image/svg+xml").documentElement;
}

export class Drawing {
  #lit = [];

  constructor(machine, ...caption) {
    const canvas = el("div.canvas", { tabindex: 0 });
    this.element = el("figure.drawing", caption.length > 0 && el("figcaption", caption), canvas);
    awaited(canvas, "Drawing…", async () => this.#adopt(await picture(machine)));
  }

  #adopt(root) {
    const width = Number(root.getAttribute("viewBox").split(" ")[2]);
    this.element.style.flex = `${width} 1 ${width * LEAST_SCALE + 24}px`;
    root.style.minWidth = `${width * LEAST_SCALE}px`;
    root.style.maxWidth = `${width * GREATEST_SCALE}px`;
    this.#mark(root);
    return root;
  }

  /** Light a state, and the arrow by which it has just been entered. */
  light(state, before) {
    this.#lit = [state, before];
    this.#mark(this.element);
  }

  #mark(root) {
    const [state, before] = this.#lit;
    for (const node of root.querySelectorAll(".state")) {
      node.classList.toggle("lit", node.dataset.state === state);
    }
    for (const arrow of root.querySelectorAll(".transition")) {
      const { from, to } = arrow.dataset;
      arrow.classList.toggle("lit", from !== to && from === before && to === state);
    }
  }
}

export const drawing = (machine, ...caption) => new Drawing(machine, ...caption).element;
