// Curves over episodes, drawn by plotly.

import { el, fill } from "../dom.js";
import { empty, failure, loading } from "./states.js";

const REDRAW_MILLISECONDS = 250;
const CONFIG = { displayModeBar: false };
let library = null;

function loadPlotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject(new Error("The script that draws charts could not be loaded."));
    };
    const onload = () => resolve(window.Plotly);
    document.head.append(el("script", { src: "static/plotly.min.js", onload, onerror }));
  });
  return library;
}

/** A series is {name, colour, x, y}, with an optional dash, faint, band: [low, high] and group. */
export class Chart {
  #series = [];
  #timer = null;
  #plot = el("div.plot");
  #signal;

  constructor(description, signal) {
    this.element = el("div.chart", { role: "img", "aria-label": description });
    fill(this.element, loading("Waiting for the first point…"));
    this.#signal = signal;
    const resizing = new ResizeObserver(() => this.show(this.#series));
    resizing.observe(this.element);
    signal.addEventListener("abort", () => {
      resizing.disconnect();
      window.Plotly?.purge(this.#plot);
    });
  }

  show(series) {
    this.#series = series;
    if (!series.some(({ x }) => x.length)) return;
    this.#timer ??= setTimeout(() => this.#draw(), REDRAW_MILLISECONDS);
  }

  /** No more points will come. */
  close() {
    if (!this.#series.some(({ x }) => x.length))
      fill(this.element, empty("No point was measured."));
  }

  async #draw() {
    try {
      const plotly = await loadPlotly();
      if (this.#signal.aborted) return;
      if (!this.#plot.isConnected) fill(this.element, this.#plot);
      plotly.react(this.#plot, this.#series.flatMap(tracesOf), layoutIn(this.element), CONFIG);
    } catch (error) {
      fill(
        this.element,
        failure(error, () => this.#draw()),
      );
    } finally {
      this.#timer = null;
    }
  }
}

// plotly reads some tags in a name as HTML, links among them.
const escaped = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function tracesOf({ name, colour, x, y, dash, faint, band, group = name, listed = true }) {
  const shared = { x, legendgroup: group, mode: "lines" };
  const edge = { ...shared, line: { width: 0 }, showlegend: false, hoverinfo: "skip" };
  const curve = {
    ...shared,
    y,
    name: escaped(name),
    mode: x.length === 1 ? "markers" : "lines",
    line: { color: colour, width: faint ? 1.3 : 2.4, dash },
    marker: { color: colour },
    opacity: faint ? 0.65 : 1,
    showlegend: listed,
  };
  if (!band) return [curve];
  const high = { ...edge, y: band[1], fill: "tonexty", fillcolor: `${colour}22` };
  return [{ ...edge, y: band[0] }, high, curve];
}

function layoutIn(element) {
  const axis = {
    gridcolor: "#edf0f5",
    zerolinecolor: "#cbd5e1",
    automargin: true,
    ticklabelstandoff: 6,
  };
  return {
    width: element.clientWidth,
    height: element.clientHeight,
    margin: { l: 36, r: 8, t: 8, b: 40 },
    font: { family: getComputedStyle(element).fontFamily, size: 12, color: "#475569" },
    xaxis: { ...axis, type: "log", dtick: 1, title: { text: "episodes" }, hoverformat: ",d" },
    yaxis: { ...axis, rangemode: "tozero", hoverformat: ".3~g" },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
    hovermode: "x unified",
    hoverlabel: { namelength: -1 },
    uirevision: "kept", // a new point leaves the user's zoom alone
  };
}

/** A run's gap at each point of its curve: the exact one, or else the estimate. */
export function gapSeries(curve, { name, ...style }) {
  const exact = curve.filter((point) => point.nash_gap !== null);
  const estimated = curve.filter((point) => point.nash_gap === null);
  const lowerBound = (point) => point.estimate.gap_lower_bound;
  const guess = name ? `${name} (estimated lower bound)` : "estimated lower bound";
  return [
    { ...style, ...along(exact, (point) => point.nash_gap), name: name ?? "exact gap" },
    { ...style, ...along(estimated, lowerBound), name: guess, dash: "dash" },
  ].filter(({ x }) => x.length);
}

export const along = (curve, measure) => ({
  x: curve.map((point) => point.episodes),
  y: curve.map(measure),
});

/** Where colour tells arms apart, the dash tells players apart. */
export const dashOf = (index) => ["solid", "dot", "dash", "dashdot"][index % 4];
