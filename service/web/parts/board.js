// A grid game's board, with its players on it.

import { svg } from "../dom.js";
import { colourOf } from "../format.js";

const CELL = 60;
const MOST_CELLS_IN_SMALL = 8; // along a side
const SHARED = "#475569";

export class Board {
  #grid;
  #colour;
  #pieces;
  #trails;

  /** `order` has the players' names in the order of their colours on the rest of the page. */
  constructor(grid, order) {
    this.#colour = (name) => colourOf(order.indexOf(name));
    this.#grid = grid;
    const [width, height] = grid.size.map((cells) => cells * CELL);
    this.#trails = grid.players.map(({ name }) =>
      svg("polyline.trail", { stroke: this.#colour(name) }),
    );
    this.#pieces = grid.players.map(({ name }) => piece(name, this.#colour(name)));
    this.element = svg(
      Math.max(...grid.size) > MOST_CELLS_IN_SMALL ? "svg.board.large" : "svg.board",
      { viewBox: `-2 -2 ${width + 4} ${height + 4}`, role: "img" },
      svg("rect.floor", { width, height, rx: 6 }),
      svg("path.lines", { d: gridLines(grid.size) }),
      svg("path.walls", { d: grid.walls.map((cell) => this.#square(cell)).join("") }),
      this.#trails,
      this.#places(),
      svg("path.barriers", { d: grid.barriers.map((pair) => this.#barrier(pair)).join("") }),
      this.#pieces,
    );
  }

  /** `states` are the names of those so far, each as "x,y;x,y". */
  show(states) {
    const visited = states.map((name) => name.split(";"));
    this.#pieces.forEach((token, player) => {
      // Each keeps to a lane of its own, so that two in one cell both show.
      const lane = 8 * (player - (this.#pieces.length - 1) / 2);
      const centres = visited.map((cells) => this.#centre(cells[player].split(",").map(Number)));
      const points = centres.map(([x, y]) => [x + lane, y + lane + 7]);
      this.#trails[player].setAttribute("points", points.join(" "));
      token.style.transform = `translate(${points.at(-1).join("px,")}px)`;
    });
    const where = this.#grid.players.map(
      ({ name }, index) => `${name} at ${visited.at(-1)[index]}`,
    );
    this.element.setAttribute("aria-label", where.join("; "));
  }

  #centre([x, y]) {
    return [(x + 0.5) * CELL, (this.#grid.size[1] - y - 0.5) * CELL];
  }

  #square(cell) {
    const [x, y] = this.#centre(cell);
    return `M${x - CELL / 2},${y - CELL / 2}h${CELL}v${CELL}h${-CELL}z`;
  }

  #barrier(pair) {
    const [[x0, y0], [x1, y1]] = pair.map((cell) => this.#centre(cell));
    const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    return x0 === x1 ? `M${x - CELL / 2},${y}h${CELL}` : `M${x},${y - CELL / 2}v${CELL}`;
  }

  /** The cells at which propositions hold. */
  #places() {
    const marks = Object.entries(this.#grid.propositions).flatMap(
      ([name, { at, player, meaning }]) => {
        const text = name.startsWith(`${player}_`) ? name.slice(player.length + 1) : name;
        const colour = this.#colour(player);
        return (at ?? []).map((cell) => ({ cell, text, colour, title: `${name}: ${meaning}` }));
      },
    );
    return [...Map.groupBy(marks, ({ cell }) => String(cell)).values()].map((here) =>
      this.#place(here),
    );
  }

  #place(marks) {
    const [x, y] = this.#centre(marks[0].cell);
    const captions = [...Map.groupBy(marks, ({ text }) => text)]
      .slice(0, 3)
      .map(([text, same], line) => {
        const squeezed = text.length > 9 && {
          textLength: CELL - 6,
          lengthAdjust: "spacingAndGlyphs",
        };
        return svg("text", { x, y: y - 17 + 12 * line, fill: colourFor(same), ...squeezed }, text);
      });
    return svg(
      "g.place",
      svg("title", marks.map(({ title }) => title).join("\n")),
      svg("path", { d: this.#square(marks[0].cell), fill: colourFor(marks) }),
      captions,
    );
  }
}

const colourFor = ([{ colour }, ...others]) =>
  others.every((other) => other.colour === colour) ? colour : SHARED;

const piece = (name, fill) =>
  svg("g.piece", svg("circle", { r: 14, fill }), svg("text", { y: 5 }, [...name][0]));

function gridLines([columns, rows]) {
  const between = (count, line) =>
    Array.from({ length: count - 1 }, (_, at) => line((at + 1) * CELL));
  const upright = between(columns, (x) => `M${x},0v${rows * CELL}`);
  return [...upright, ...between(rows, (y) => `M0,${y}h${columns * CELL}`)].join("");
}
