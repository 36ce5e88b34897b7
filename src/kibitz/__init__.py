"""Reward machines learned with an LLM's advice, and certified equilibria of Markov games.

    run = kibitz.train("factory", seed=1)
    machine = kibitz.infer("log.csv").machine

Each name is imported when it is first used, so that importing this package costs nothing.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kibitz.core.automata.formats.machine_files import load_machine, save_machine
    from kibitz.core.automata.formats.trace_files import load_traces
    from kibitz.core.automata.machines import DFA, RewardMachine
    from kibitz.core.automata.traces import Trace
    from kibitz.core.errors import InputError, KibitzError
    from kibitz.core.games.environments.environment import Environment
    from kibitz.core.games.environments.game_env import GameEnv as GameEnv
    from kibitz.core.games.environments.wrappers import with_machine_states as with_machine_states
    from kibitz.core.games.files import load_game, load_policy, save_policy
    from kibitz.core.work.calls import advise, analyse, compare, diff, infer, train
    from kibitz.core.work.local_hypothesis import Hypothesis
    from kibitz.service.client import Client

# GameEnv and with_machine_states are left out, as they need the extra `pettingzoo`.
__all__ = [
    "DFA",
    "Client",
    "Environment",
    "Hypothesis",
    "InputError",
    "KibitzError",
    "RewardMachine",
    "Trace",
    "advise",
    "analyse",
    "compare",
    "diff",
    "infer",
    "load_game",
    "load_machine",
    "load_policy",
    "load_traces",
    "save_machine",
    "save_policy",
    "train",
]

_MODULES = {
    "core.automata.formats.machine_files": ("load_machine", "save_machine"),
    "core.automata.formats.trace_files": ("load_traces",),
    "core.automata.machines": ("DFA", "RewardMachine"),
    "core.automata.traces": ("Trace",),
    "core.errors": ("InputError", "KibitzError"),
    "core.games.environments.environment": ("Environment",),
    "core.games.environments.game_env": ("GameEnv",),
    "core.games.environments.wrappers": ("with_machine_states",),
    "core.games.files": ("load_game", "load_policy", "save_policy"),
    "core.work.calls": ("advise", "analyse", "compare", "diff", "infer", "train"),
    "core.work.local_hypothesis": ("Hypothesis",),
    "service.client": ("Client",),
}

if not TYPE_CHECKING:  # Otherwise type checkers would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("kibitz")
        for module, names in _MODULES.items():
            if name in names:
                return getattr(import_module(f"kibitz.{module}"), name)
        raise AttributeError(f"module 'kibitz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
