"""What an analysis reports. Mappings are by player name, and lists follow the game's actions."""

from typing import Literal

from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.naming import Place
from kibitz.core.games.policy import Policy
from kibitz.core.schema import Schema
from kibitz.core.work.analysis_request import Method
from kibitz.core.work.certificate import CertifiedPolicy


class StateReport(Place):
    occupancy: float
    play: dict[str, list[float]]
    values: dict[str, float]
    q_values: dict[str, list[float]]  # of the player's own actions, over the others' play
    joint_q_values: dict[str, list[float]]  # the last player's action changes fastest
    best_response_values: dict[str, float]
    best_response_actions: dict[str, str]
    gradient: dict[str, list[float]] | None = None
    potential: list[float] | None = None  # of each joint action


class Stationarity(Schema):
    gap: float  # the sum of `gaps`: the policy is epsilon-FOS for this epsilon
    gaps: dict[str, float]
    gradient_norms: dict[str, float]
    nash_map_residual: float
    mismatch_coefficient: float | None  # None where it is infinite


class StageWitness(Place):
    actions: dict[str, str]
    rewards: dict[str, float]  # expected


class Deviation(Schema):
    policy: Policy
    player: str  # who alone changes it into the next policy of the cycle
    gain: float


class CycleWitness(Schema):
    origin: Place | None  # where the gains are counted from; None for the start distribution
    steps: list[Deviation]
    total: float  # which a potential would make 0


class Classification(Schema):
    zero_sum: bool
    zero_sum_witness: StageWitness | None
    identical_interest: bool
    identical_interest_witness: StageWitness | None
    potential: Literal["yes", "no", "unknown"]
    reason: str
    potential_value: float | None = None  # of the policy, from the start
    potential_witness: CycleWitness | None = None


class AnalysisResult(CertifiedPolicy):
    """The certificate is that of the policy given or, where the method finds one, of that."""

    method: Method
    # Over every state that some play reaches, and not only those that the policy does.
    worst_gap: float
    worst_gaps: dict[str, float]
    worst_state: Place
    product_states: int
    memory: list[RewardMachine]  # the machines whose states each `memory` lists
    states: list[StateReport]  # the most visited first
    ended_occupancy: float | None  # the share of time after play has ended, if states are listed
    sweeps: int | None = None
    converged: bool | None = None
    duality_gap: float | None = None
    stationarity: Stationarity | None = None
    classification: Classification | None = None
    seconds: float
    versions: dict[str, str]
