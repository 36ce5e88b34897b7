from collections import Counter

import numpy as np
import pytest

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.learners.interfaces import Beliefs
from kibitz.core.learners.planner.chances import smoothed
from kibitz.core.learners.planner.experience import END
from kibitz.core.learners.planner.guides import ADVICE, MACHINE, PROPOSITIONS, guides_for
from kibitz.core.learners.planner.needs import needs_of
from kibitz.core.learners.planner.schedule import Schedule


def outcomes_of(experience, dynamics, state, action):
    slot, states = experience.slot_of[state], experience.states()
    first, end = dynamics.first_outcome[slot, action : action + 2]
    reached = [None if each == END else states[each] for each in dynamics.successor[first:end]]
    return dict(zip(reached, dynamics.probability[first:end], strict=True))


def test_the_model_holds_frequencies_and_means_with_the_usual_outcome_first(experience_of):
    generator = np.random.default_rng(0)
    steps = [
        (int(state), int(action), int(reached) or None, generator.normal())
        for state, action, reached in generator.integers([4, 2, 5], size=(400, 3))
    ]
    experience = experience_of(steps)
    dynamics = experience.dynamics((2,))
    for state, action in np.ndindex(4, 2):
        own = [step for step in steps if step[:2] == (state, action)]
        found = outcomes_of(experience, dynamics, state, action)
        counts = Counter(step[2] for step in own)
        assert found == pytest.approx({to: count / len(own) for to, count in counts.items()})
        assert next(iter(found.values())) == max(found.values())
        rewards, slot = [step[3] for step in own], experience.slot_of[state]
        assert experience.paid[slot, action, 0] == pytest.approx(np.mean(rewards))
        assert experience.scatter[slot, action, 0] == pytest.approx(
            np.std(rewards) * len(own) ** 0.5
        )


@pytest.mark.parametrize(("slip", "expected"), [(0.01, 0.01), (0.5, 0.5)])
def test_an_outcome_seen_once_in_five_is_judged_by_the_other_pairs(experience_of, slip, expected):
    generator = np.random.default_rng(1)
    steps = [(1, 0, 2, 0.0)] * 4 + [(1, 0, 3, 0.0)]
    for state in range(4, 1000):
        steps += [(state, 0, 2 + int(generator.random() < slip), 0.0) for _ in range(5)]
    experience = experience_of(steps)
    dynamics = smoothed(experience.dynamics((2,)), experience.tries.ravel())
    assert outcomes_of(experience, dynamics, 1, 0)[3] == pytest.approx(expected, abs=0.05)


def test_gain_falls_with_tries_and_remoteness_and_rises_with_noise(experience_of):
    steady = [(1, 0, 2, 0.0)] * 4 + [(2, 0, 1, 0.0)] * 4
    experience = experience_of(steady + [(2, 1, 1, 0.0), (2, 1, 3, 0.0)] * 2)
    remoteness = np.zeros(experience.tries.shape)
    remoteness[2] = 1.0
    gains = needs_of(experience, remoteness).gains
    assert gains[1, 1] > gains[2, 1] > gains[2, 0]
    assert gains[1, 0] == pytest.approx(2 * gains[2, 0])
    assert not gains[experience.slot_of[3]].any()


def test_guides_lead_to_a_reward_or_acceptance_by_letters_that_were_heard():
    edges = [
        {"from": "v0", "when": "a", "to": "v1"},
        {"from": "v0", "when": "c", "to": "lost"},
        {"from": "v1", "when": "b", "to": "won", "reward": 1},
    ]
    names = {"propositions": ["a", "b", "c"], "initial": "v0"}
    machine = RewardMachine(**names, transitions=edges, terminal=["won", "lost"])
    advice = DFA(**names, transitions=[{"from": "v0", "when": "c", "to": "h"}], accepting=["h"])
    alphabet = [frozenset(label) for label in ("", "a", "b", "c", "ab")]
    guides = guides_for(Beliefs((machine,), (advice,)), alphabet, np.arange(5) < 4)
    rows = guides.first_row[0]

    def letters(row):
        return np.flatnonzero(guides.letters[row]).tolist()

    assert letters(rows[MACHINE]) == [1]
    assert letters(guides.successor[rows[MACHINE], 1]) == [2]
    assert letters(rows[ADVICE]) == [3]
    assert letters(guides.successor[rows[ADVICE], 3]) == []
    assert letters(rows[PROPOSITIONS] + 1) == [2]


def test_a_long_run_on_a_known_game_plans_seldom():
    schedule, plans = Schedule(), 0
    while schedule.next_plan < 100_000:
        schedule.note_plan(schedule.next_plan, 50, 10 * schedule.next_plan)
        plans += 1
    assert plans < 60
