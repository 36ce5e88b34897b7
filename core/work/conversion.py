"""Convert, compare and draw machines and DFAs. Each is quick enough to answer at once."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from kibitz.core.automata.comparison import Witness, distinguish, incompatibility
from kibitz.core.automata.formats.machine_files import (
    Format,
    machine_from,
    parse_machines,
    write_machine,
)
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.machines import DFA, Automaton, RewardMachine
from kibitz.core.schema import Notice, Schema
from kibitz.core.work.context import Context, Result


def _read(source: Any) -> RewardMachine | DFA:
    with reading():
        return machine_from(parse_machines(source) if isinstance(source, str) else source)


Source = Annotated[
    RewardMachine | DFA,
    BeforeValidator(_read, json_schema_input_type=RewardMachine | DFA | str),
    Field(description="A reward machine, a DFA, or the text of a JSON, DOT or `.txt` file."),
]


class ConversionRequest(Schema):
    machine: Source
    to: Format


class ConversionResult(Result):
    format: Format
    text: str


class DrawingRequest(Schema):
    machine: Source


class DrawingResult(Result):
    svg: str


class ComparisonRequest(Schema):
    first: Source
    second: Source


class Outcome(Schema):
    """What an automaton does at the witness's last step."""

    state: str
    reward: float | None = None
    terminal: bool | None = None
    accepting: bool | None = None


class ComparisonResult(Result):
    """Two of a kind are tested for equivalence, and a DFA and a machine for compatibility."""

    equivalent: bool | None
    compatible: bool | None
    witness: Witness | None = Field(description="A shortest label sequence on which they clash.")
    outcomes: tuple[Outcome, Outcome] | None


def convert(request: ConversionRequest, context: Context = Context()) -> ConversionResult:
    warnings = []
    if request.to == "txt" and isinstance(request.machine, DFA):
        message = "The .txt format has no DFAs, so this machine pays 1 wherever the DFA accepts."
        warnings.append(Notice(code="dfa_written_as_machine", message=message))
    if request.to == "txt" and (state := _state_with_rival_endings(request.machine)):
        message = (
            f"State {state} ends the task for different rewards. The reward_machines library "
            "keeps only the last of those edges, and pays 0 for the others."
        )
        warnings.append(Notice(code="endings_overwritten", message=message))
    text = write_machine(request.machine, request.to)
    return ConversionResult(format=request.to, text=text, warnings=warnings)


def _state_with_rival_endings(automaton: Automaton) -> str | None:
    for state, choices in automaton.choices.items():
        if len({move for _, move in choices if move.reward and move.to in automaton.marked}) > 1:
            return state
    return None


def draw(request: DrawingRequest, context: Context = Context()) -> DrawingResult:
    return DrawingResult(svg=write_machine(request.machine, "svg"), warnings=[])


def compare(request: ComparisonRequest, context: Context = Context()) -> ComparisonResult:
    first, second = request.first, request.second
    equivalent = compatible = None
    match first, second:
        case (DFA() as advice, RewardMachine() as machine) | (
            RewardMachine() as machine,
            DFA() as advice,
        ):
            witness = incompatibility(advice, machine)
            compatible = witness is None
        case _:
            witness = distinguish(first, second)
            equivalent = witness is None
    outcomes = None if witness is None else (_outcome(first, witness), _outcome(second, witness))
    return ComparisonResult(
        equivalent=equivalent,
        compatible=compatible,
        witness=witness,
        outcomes=outcomes,
        warnings=[],
    )


def _outcome(automaton: Automaton, witness: Witness) -> Outcome:
    state, reward = automaton.run(witness)[-1] if witness else (automaton.initial, 0.0)
    if isinstance(automaton, DFA):
        return Outcome(state=state, accepting=state in automaton.accepting)
    return Outcome(state=state, reward=reward, terminal=state in automaton.marked)
