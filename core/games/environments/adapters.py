"""Give environments of both libraries the shape of PettingZoo's Parallel API."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from kibitz.core.errors import InputError
from kibitz.core.limits import STAGE_ACTIONS

SOLE_AGENT = "agent"


def require_extra() -> None:
    if not (find_spec("gymnasium") and find_spec("pettingzoo")):
        raise InputError(
            "environments need kibitz's extra `pettingzoo`; "
            "in a checkout, run: .venv/bin/pip install '.[pettingzoo]'"
        )


def is_gymnasium(env: Any) -> bool:
    """True for a Gymnasium environment and False for a Parallel one. Anything else is refused."""
    require_extra()
    import gymnasium

    if isinstance(env, gymnasium.Env):
        return True
    if hasattr(env, "agent_iter"):
        raise InputError(
            "env: its agents take turns (the AEC API); give its parallel_env(), "
            "or convert it with pettingzoo.utils.aec_to_parallel"
        )
    if isinstance(env, type) or not hasattr(env, "possible_agents"):
        raise InputError(
            f"env: {env!r:.80} is not an instance of gymnasium.Env, "
            "nor of pettingzoo.ParallelEnv with possible_agents"
        )
    return False


class Solo:
    """A Gymnasium environment as a Parallel one."""

    possible_agents = (SOLE_AGENT,)

    def __init__(self, env: Any) -> None:
        self._env, self.agents = env, self.possible_agents

    def action_space(self, agent: str) -> Any:
        return self._env.action_space

    def reset(self, seed: int) -> tuple[dict[str, Any], ...]:
        observation, info = self._env.reset(seed=seed)
        return {SOLE_AGENT: observation}, {SOLE_AGENT: info}

    def step(self, actions: dict[str, Any]) -> list[dict[str, Any]]:
        return [{SOLE_AGENT: part} for part in self._env.step(actions[SOLE_AGENT])]


def list_actions(agent: object, space: Any) -> Sequence[Any]:
    """Every action in a space, as the environment takes it."""
    from gymnasium.spaces import Discrete, MultiBinary, MultiDiscrete

    if isinstance(space, Discrete):
        STAGE_ACTIONS.check(int(space.n))
        return range(int(space.start), int(space.start + space.n))
    if isinstance(space, MultiBinary):
        space = MultiDiscrete(np.full(space.shape, 2), np.int8)
    if not isinstance(space, MultiDiscrete):
        raise InputError(
            f"action space of {agent}: {space} is not Discrete, MultiDiscrete or MultiBinary; "
            "wrap the environment so that it offers a list of actions"
        )
    sizes = space.nvec.ravel().tolist()
    STAGE_ACTIONS.check(math.prod(sizes))
    return [
        space.start + np.array(at, space.dtype).reshape(space.shape) for at in np.ndindex(*sizes)
    ]


def own_step_limit(env: Any) -> int | None:
    """The steps after which an environment says that it truncates."""
    registered = getattr(getattr(env, "spec", None), "max_episode_steps", None)
    return registered or getattr(getattr(env, "unwrapped", env), "max_cycles", None)


def own_name(env: Any) -> str:
    inner = getattr(env, "unwrapped", env)
    registered = getattr(getattr(env, "spec", None), "id", None)
    return str(registered or getattr(inner, "metadata", {}).get("name") or type(inner).__name__)
