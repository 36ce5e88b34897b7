"""Stated limits on input, each with the environment variable that moves it."""

import os
from dataclasses import dataclass

from kibitz.core.errors import InputError, LimitError


@dataclass(frozen=True)
class Limit:
    counts: str
    setting: str
    default: int

    @property
    def value(self) -> int:
        text = os.environ.get(self.setting) or str(self.default)
        if not text.isdecimal():
            raise InputError(f"{self.setting} must be a whole number, not {text!r}")
        return int(text)

    def check(self, amount: int) -> None:
        if amount > self.value:
            raise LimitError(
                f"{amount:,} {self.counts} is past the limit of {self.value:,} ({self.setting})"
            )


# Automata and their files
GUARD_DEPTH = Limit("levels of nesting in a guard", "KIBITZ_MAX_GUARD_DEPTH", 64)
GUARD_LENGTH = Limit("characters in a guard", "KIBITZ_MAX_GUARD_LENGTH", 100_000)
GUARD_CASES = Limit("cases in a comparison of guards", "KIBITZ_MAX_GUARD_CASES", 200_000)
GUARD_TERMS = Limit("terms in a guard with no parentheses", "KIBITZ_MAX_GUARD_TERMS", 10_000)
DRAWN_EDGES = Limit("edges in a drawing", "KIBITZ_MAX_DRAWN_EDGES", 2_000)
DISTINCT_LABELS = Limit("distinct labels in a table", "KIBITZ_MAX_DISTINCT_LABELS", 1_000_000)
ALIASED_VALUES = Limit("values repeated by YAML aliases", "KIBITZ_MAX_ALIASED_VALUES", 1_000_000)

# Advice
LLM_BUDGET = Limit("completions in a budget", "KIBITZ_MAX_LLM_BUDGET", 1_000)
PROMPT_LENGTH = Limit("characters of text for a prompt", "KIBITZ_MAX_PROMPT_LENGTH", 100_000)
REPLY_LENGTH = Limit("characters in an LLM's reply", "KIBITZ_MAX_REPLY_LENGTH", 1_000_000)
STAGE_EDGES = Limit("edges in the DFA of a list of stages", "KIBITZ_MAX_STAGE_EDGES", 10_000)
RETRY_WAIT = Limit("seconds that a server may ask to be left alone", "KIBITZ_MAX_RETRY_WAIT", 120)

# Inference
MACHINE_STATES = Limit("states in a learned machine", "KIBITZ_MAX_MACHINE_STATES", 10_000)
LEARNED_LABELS = Limit(
    "distinct labels in traces to learn from", "KIBITZ_MAX_LEARNED_LABELS", 50_000
)

# Games and analyses
GAME_OUTCOMES = Limit("outcomes of moves in a game", "KIBITZ_MAX_GAME_OUTCOMES", 50_000_000)
EPISODE_LENGTH = Limit("steps in an episode", "KIBITZ_MAX_EPISODE_LENGTH", 1_000_000)
STAGE_ACTIONS = Limit("actions of a player in a stage game", "KIBITZ_MAX_STAGE_ACTIONS", 200)
PRODUCT_STATES = Limit("product states", "KIBITZ_MAX_PRODUCT_STATES", 10_000_000)
PRODUCT_MOVES = Limit("moves between product states", "KIBITZ_MAX_PRODUCT_MOVES", 120_000_000)
LISTED_VALUES = Limit("Q-values listed in an analysis", "KIBITZ_MAX_LISTED_VALUES", 2_000_000)
ENVIRONMENT_STATES = Limit("states of an environment", "KIBITZ_MAX_ENVIRONMENT_STATES", 500_000)
ENVIRONMENT_LABELS = Limit("labels of an environment", "KIBITZ_MAX_ENVIRONMENT_LABELS", 2_000)

# Runs and experiments
Q_ENTRIES = Limit("entries in the Q-tables", "KIBITZ_MAX_Q_ENTRIES", 400_000_000)
TABLE_ENTRIES = Limit("states times memories of a learner", "KIBITZ_MAX_TABLE_ENTRIES", 200_000_000)
NETWORK_INPUTS = Limit("inputs of a network", "KIBITZ_MAX_NETWORK_INPUTS", 10_000)
EXPERIMENT_RUNS = Limit("runs in an experiment", "KIBITZ_MAX_EXPERIMENT_RUNS", 2_000)
EXPERIMENT_POINTS = Limit("curve points in an experiment", "KIBITZ_MAX_EXPERIMENT_POINTS", 250_000)

# The service
BODY_BYTES = Limit("bytes in a request", "KIBITZ_MAX_BODY_BYTES", 256 * 2**20)
CALL_SECONDS = Limit("seconds of work for an answer at once", "KIBITZ_MAX_CALL_SECONDS", 120)
QUEUED_JOBS = Limit("queued jobs of one owner", "KIBITZ_MAX_QUEUED_JOBS", 10_000)
DAILY_LLM_REQUESTS = Limit("LLM requests in a day", "KIBITZ_MAX_DAILY_LLM_REQUESTS", 5_000)
DAILY_LLM_TOKENS = Limit("LLM tokens in a day", "KIBITZ_MAX_DAILY_LLM_TOKENS", 10_000_000)
EXPERIMENT_LLM_REQUESTS = Limit(
    "LLM requests in an experiment", "KIBITZ_MAX_EXPERIMENT_LLM_REQUESTS", 2_000
)
LLM_CALLS_IN_FLIGHT = Limit("calls in flight to a backend", "KIBITZ_MAX_LLM_CALLS_IN_FLIGHT", 4)
