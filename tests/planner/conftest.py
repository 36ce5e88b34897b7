import numpy as np
import pytest

from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.planner.experience import Experience, begin, record


@pytest.fixture
def experience_of():
    """Experience of one player with two actions, from (state, action, next state, reward) steps.

    A next state of None ends play. Each step counts as an episode.
    """

    def build(steps):
        experience = Experience.blank(1, 2).with_room(len(steps) + 10, len(steps))
        episode = Episode.blank(1, 1)
        for state, action, reached, reward in steps:
            episode.states[:] = state, reached or 0
            episode.actions[0], episode.over[1] = action, reached is None
            episode.step_rewards[0] = np.float64(reward)
            begin(experience, state)
            record(experience, episode, 0, False)
        return experience

    return build
