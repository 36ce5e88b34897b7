"""Results as lines of text for people."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kibitz.core.automata.comparison import Witness
    from kibitz.core.automata.machines import Automaton
    from kibitz.core.work.analysis_result import AnalysisResult
    from kibitz.core.work.certificate import Certified
    from kibitz.core.work.conversion import ComparisonResult, Outcome
    from kibitz.core.work.dfa import DfaResult
    from kibitz.core.work.experiment_result import EpisodesToGap, ExperimentResult, Summary
    from kibitz.core.work.inference import InferenceResult
    from kibitz.core.work.run_result import Estimate, PlayerReport, RunResult

_MOST_EDGES = 60


def describe_run(result: RunResult) -> Iterator[str]:
    advised = f", advised by {result.backend}" if result.backend else ""
    yield (
        f"{result.algorithm}{advised}: {_count(result.episodes, 'episode')}, "
        f"{_count(result.steps, 'step')}, {result.seconds:.1f} s"
    )
    for name, player in result.players.items():
        yield from _player(name, player)
    yield ""
    yield from _estimate(result.estimate) if result.estimate else _certificate(result)


def _estimate(estimate: Estimate) -> Iterator[str]:
    rows = [
        (name, _figure(value), _figure(estimate.response_values[name]))
        for name, value in estimate.values.items()
    ]
    yield from table([("player", "mean return", "with a response"), *rows])
    yield (
        f"There is no exact Nash gap. Play suggests at least {estimate.gap_lower_bound:.4f}, "
        f"with a standard error of {estimate.standard_error:.4f}."
    )


def _player(name: str, player: PlayerReport) -> Iterator[str]:
    if player.advice:
        asked = f" ({_count(player.queries_used, 'LLM call')})" if player.queries_used else ""
        yield from ("", f"Advice for {name}{asked}:", *describe_automaton(player.advice))
    if player.refuted_advice:
        yield from ("", f"Refuted for {name}: {_count(len(player.refuted_advice), 'DFA')}")
    if player.machine:
        verdict = ", equivalent to the true one" if player.equivalent else ""
        yield from ("", f"Machine of {name}{verdict}:", *describe_automaton(player.machine))
    if player.witness is not None:
        yield f"  It differs from the true one on {_sequence(player.witness)}"


def _certificate(result: Certified) -> Iterator[str]:
    rows: list[Sequence[str]] = [("player", "value", "best response", "gap", "finishes")]
    for name, value in result.values.items():
        figures = (value, result.best_response_values[name], result.gaps[name])
        chance = result.finish_probabilities[name]
        finishes = "-" if chance is None else f"{chance:.1%}"
        rows.append((name, *map(_figure, figures), finishes))
    yield from table(rows)
    yield f"Nash gap: {_figure(result.nash_gap)}"


def describe_inference(result: InferenceResult) -> Iterator[str]:
    if result.minimal:
        claim = "proven minimal"
    else:
        given = "minimal given the advice; " if result.minimal_given_advice else ""
        claim = f"{given}the traces need at least {result.lower_bound}"
    yield f"{_count(result.states, 'state')}, {claim} ({result.seconds:.2f} s)"
    yield from describe_automaton(result.machine, result.support)
    if result.refuted_advice:
        yield f"Refuted advice, counted from 0: {', '.join(map(str, result.refuted_advice))}"
    if alternative := result.alternative:
        if alternative.witness is not None:
            yield f"Another machine fits too, and differs on {_sequence(alternative.witness)}"
        elif alternative.exists is None:
            yield "No other machine of this size was found, nor ruled out."
        else:
            yield "No other machine of this size fits."


def describe_advice(result: DfaResult) -> Iterator[str]:
    yield f"{_count(result.queries_used, 'LLM call')} to {result.backend}"
    for number, exchange in enumerate(result.transcript, 1):
        if exchange.problem:
            yield f"  reply {number}: {exchange.problem}"
    yield from describe_automaton(result.dfa) if result.dfa else ["No reply stood."]


def describe_analysis(result: AnalysisResult) -> Iterator[str]:
    size = _count(result.product_states, "product state")
    yield f"{result.method}: {size}, {result.seconds:.2f} s"
    yield from _certificate(result)
    place = " ".join([result.worst_state.state, *result.worst_state.memory])
    yield f"Gap at the worst state ({place}): {_figure(result.worst_gap)}"
    if result.sweeps is not None:
        ending = "Converged" if result.converged else "Not converged"
        yield f"{ending} after {_count(result.sweeps, 'sweep')}"
    if result.duality_gap is not None:
        yield f"Duality gap: {result.duality_gap:.3g}"
    if stationarity := result.stationarity:
        mismatch = stationarity.mismatch_coefficient
        yield f"Stationarity gap: {stationarity.gap:.6g}"
        yield f"Residual of the Nash map: {stationarity.nash_map_residual:.6g}"
        yield f"Mismatch coefficient: {'infinite' if mismatch is None else f'{mismatch:.6g}'}"
    if classes := result.classification:
        yield f"Zero-sum: {'yes' if classes.zero_sum else 'no'}"
        yield f"Identical interest: {'yes' if classes.identical_interest else 'no'}"
        yield f"Markov potential: {classes.potential}. {classes.reason}"


def describe_experiment(result: ExperimentResult) -> Iterator[str]:
    yield f"{result.game}, {_count(len(result.seeds), 'seed')}: medians, with 95% intervals"
    rows = [("arm", "final gap", f"reached {result.target_gap:g}", "after episodes", "LLM calls")]
    for name, arm in result.arms.items():
        if arm.summary:
            rows.append((name, *_arm(arm.summary)))
        if arm.summary_llm_lost:
            rows.append((f"{name} (LLM lost)", *_arm(arm.summary_llm_lost)))
    yield from table(rows)


def _arm(summary: Summary) -> tuple[str, str, str, str]:
    gap, until = summary.nash_gap or summary.gap_lower_bound, summary.episodes_to_gap
    bound = "" if summary.nash_gap else "estimated: at least "
    return (
        f"{bound}{gap.median:.4f} ({gap.low:.4f} to {gap.high:.4f})" if gap else "-",
        f"{until.reached} of {summary.runs}" if until else "-",
        _episodes(until) if until and until.reached else "-",
        f"{summary.queries_used.median:g}",
    )


def _episodes(until: EpisodesToGap) -> str:
    figures = (until.median, until.low, until.high)
    return "{} ({} to {})".format(*("never" if n is None else f"{n:,.0f}" for n in figures))


def describe_comparison(result: ComparisonResult) -> Iterator[str]:
    relation = "equivalent" if result.compatible is None else "compatible"
    if result.witness is None or result.outcomes is None:
        yield f"They are {relation}."
        return
    yield f"They are not {relation}. On {_sequence(result.witness)}"
    for which, outcome in zip(("first", "second"), result.outcomes, strict=True):
        yield f"  the {which} {_deed(outcome)}, in state {outcome.state}"


def _deed(outcome: Outcome) -> str:
    if outcome.accepting is not None:
        return "accepts" if outcome.accepting else "rejects"
    return f"pays {outcome.reward:.12g} and {'ends' if outcome.terminal else 'goes on'}"


def describe_automaton(automaton: Automaton, support: Sequence[int] = ()) -> Iterator[str]:
    kind = "accepting" if hasattr(automaton, "accepting") else "terminal"
    yield f"  initial: {automaton.initial}; {kind}: {', '.join(automaton.marked) or 'none'}"
    rows = []
    for at, edge in enumerate(automaton.transitions[:_MOST_EDGES]):
        reward = getattr(edge, "reward", 0)
        pays = f"pays {reward:g}" if reward else ""
        seen = f"({_count(support[at], 'step')})" if support else ""
        rows.append((f"  {edge.source}", f"-> {edge.to}", f"on {edge.when}", pays, seen))
    yield from table(rows)
    if (hidden := len(automaton.transitions) - _MOST_EDGES) > 0:
        yield f"  and {_count(hidden, 'more edge')}, which --json lists"


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _sequence(witness: Witness) -> str:
    return " ".join("{" + ", ".join(label) + "}" for label in witness) or "the empty sequence"


def _figure(number: float) -> str:
    return f"{number:z.6f}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
