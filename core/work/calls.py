"""Each kind of job as a call with keywords, which may name files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from kibitz.core.automata.formats.sources import FilePath, reading
from kibitz.core.schema import Schema
from kibitz.core.work.context import Context, Progress, Result
from kibitz.core.work.inputs import with_files_read

if TYPE_CHECKING:
    from kibitz.core.automata.machines import DFA, RewardMachine
    from kibitz.core.automata.traces import Trace, TraceSet
    from kibitz.core.games.environments.environment import Environment
    from kibitz.core.games.files import GameSource
    from kibitz.core.games.policy import Policy, PolicyTable
    from kibitz.core.work.algorithms import Algorithm
    from kibitz.core.work.analysis_request import Method
    from kibitz.core.work.analysis_result import AnalysisResult
    from kibitz.core.work.conversion import ComparisonResult
    from kibitz.core.work.dfa import DfaResult
    from kibitz.core.work.experiment import ExperimentResult
    from kibitz.core.work.inference import InferenceResult
    from kibitz.core.work.run_result import RunResult

    Document = Mapping[str, Any]
    TraceSource = FilePath | TraceSet | Iterable[Trace | Document]
    DfaSource = FilePath | Document | DFA
    MachineSource = DfaSource | RewardMachine

Kind = Literal["run", "inference", "dfa", "analysis", "experiment"]
Report = Callable[[Progress], None]


class _Work(NamedTuple):
    request: type[Schema]
    result: type[Result]
    perform: Callable[..., Result]


_FUNCTIONS: dict[Kind, str] = {
    "run": "train",
    "inference": "infer",
    "dfa": "write_dfa",
    "analysis": "analyse",
    "experiment": "compare",
}


def work_of(kind: Kind) -> _Work:
    """Imported only now, so that a call pays for no other kind."""
    module = import_module(f"kibitz.core.work.{kind}")
    request, result = (getattr(module, kind.title() + part) for part in ("Request", "Result"))
    return _Work(request, result, getattr(module, _FUNCTIONS[kind]))


class Calls:
    """Does jobs in this process. Further keywords are the other fields of each job's request."""

    def train(
        self,
        game: GameSource | Environment,
        *,
        algorithm: Algorithm | None = None,
        episodes: int | None = None,
        seed: int | None = None,
        advice: DfaSource | Mapping[str, DfaSource] | None = None,
        progress: Report | None = None,
        **options: Any,
    ) -> RunResult:
        """Train agents on a game, and certify their policy.

        `advice` is "llm", "none", a bundled game's set such as "partial", or DFAs by player.
        """
        given = _given(algorithm=algorithm, episodes=episodes, seed=seed, advice=advice)
        return cast("RunResult", self.do("run", {"game": game, **given, **options}, progress))

    def infer(
        self,
        traces: TraceSource,
        *,
        advice: DfaSource | Iterable[DfaSource] | None = None,
        progress: Report | None = None,
        **options: Any,
    ) -> InferenceResult:
        """Learn the smallest reward machine that fits traces, or a trace file."""
        fields = {"traces": traces, **_given(advice=advice), **options}
        return cast("InferenceResult", self.do("inference", fields, progress))

    def advise(
        self,
        task: str,
        propositions: Mapping[str, str],
        *,
        traces: TraceSource | None = None,
        progress: Report | None = None,
        **options: Any,
    ) -> DfaResult:
        """Have an LLM write a task as a DFA, over propositions given with their meanings."""
        fields = {"task": task, "propositions": propositions, **_given(traces=traces), **options}
        return cast("DfaResult", self.do("dfa", fields, progress))

    def analyse(
        self,
        game: GameSource,
        method: Method = "evaluate",
        *,
        policy: FilePath | Document | Policy | PolicyTable | None = None,
        progress: Report | None = None,
        **options: Any,
    ) -> AnalysisResult:
        """Evaluate a policy exactly, or solve or classify a game."""
        fields = {"game": game, "method": method, **_given(policy=policy), **options}
        return cast("AnalysisResult", self.do("analysis", fields, progress))

    def compare(
        self,
        game: GameSource | Environment,
        arms: Mapping[str, Document],
        seeds: Iterable[int],
        *,
        progress: Report | None = None,
        **options: Any,
    ) -> ExperimentResult:
        """Run each arm, which is a name for some keywords of `train`, on each seed."""
        fields = {"game": game, "arms": arms, "seeds": seeds, **options}
        return cast("ExperimentResult", self.do("experiment", fields, progress))

    def do(self, kind: Kind, fields: Document, progress: Report | None = None) -> Result:
        return perform(kind, fields, progress)[1]


def perform(kind: Kind, fields: Document, progress: Report | None) -> tuple[Schema, Result]:
    """Do a job here, and give its request too."""
    read, work = with_files_read(fields), work_of(kind)
    # These are arguments of the function, which no request over HTTP has.
    direct = {}
    if kind == "analysis" and hasattr(read.get("policy"), "document"):
        direct["policy"] = read.pop("policy")
    if kind == "experiment" and "workers" in read:
        direct["workers"] = read.pop("workers")
    with reading():
        request = work.request.model_validate(read)
    context = Context(report=progress) if progress else Context()
    return request, work.perform(request, context, **direct)


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


def diff(first: MachineSource, second: MachineSource) -> ComparisonResult:
    """Test two machines or two DFAs for equivalence, or a DFA and a machine for compatibility."""
    from kibitz.core.automata.formats.machine_files import load_machine
    from kibitz.core.work import conversion

    read = [
        load_machine(each) if isinstance(each, str | PathLike) else each for each in (first, second)
    ]
    with reading():
        request = conversion.ComparisonRequest.model_validate({"first": read[0], "second": read[1]})
    return conversion.compare(request)


_here = Calls()
train = _here.train
infer = _here.infer
advise = _here.advise
analyse = _here.analyse
compare = _here.compare
