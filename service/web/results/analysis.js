// An analysis: its certificate. What each method adds is in the result's file.

import { figure } from "../format.js";
import { downloads } from "../parts/downloads.js";
import { keyed, tile, tiles } from "../parts/layout.js";
import { plainView } from "./plain.js";

export const analysisView = () =>
  plainView("Analysing…", (result, job) => [tiles(certificateTiles(result)), downloads(job)]);

/** For a run too, whose gap may be only an estimate. */
export function certificateTiles({
  nash_gap: gap,
  estimate,
  error_bound: bound,
  values,
  best_response_values: best,
}) {
  const gapTile = estimate
    ? tile(
        "Nash gap (estimate)",
        `≥ ${figure(estimate.gap_lower_bound)}`,
        `from play; standard error ${figure(estimate.standard_error)}`,
      )
    : tile("Nash gap", figure(gap), bound === undefined ? "exact" : `exact to ${figure(bound)}`);
  const noteFor = (name) =>
    estimate ? "estimated from play" : best && `best response ${figure(best[name])}`;
  const valueTiles = Object.entries(values).map(([name, value], index) =>
    tile(keyed(`Value of ${name}`, index), figure(value), noteFor(name)),
  );
  return [gapTile, valueTiles];
}
