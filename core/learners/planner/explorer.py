"""The rule by which the players explore together. Each episode is of one of three kinds.

A *survey* tries the nearby pairs that gain most. A *rehearsal* follows the hopeful plan. A *tour*
tries one player's machine.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.games.memory import Tasks
from kibitz.core.learners.draws import Stream, draw, uniform
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.planner.experience import FIRST, LETTER, TRIES, Experience, begin, record
from kibitz.core.learners.planner.needs import Needs, note_try
from kibitz.core.learners.planner.routes import (
    NO_MOVE,
    SEARCHED,
    Goal,
    Router,
    find_route,
    follow_route,
    forget_route,
)
from kibitz.core.learners.planner.tours import (
    Tours,
    choose_leg,
    give_up_leg,
    is_testing,
    read_letter,
    start_tour,
)
from kibitz.core.learners.simulation import Simulator, play_episodes

_SURVEY, _REHEARSAL, _TOUR = range(3)  # A tour for player p is of the kind _TOUR + p.
_KIND, _RESTING = range(2)
_TREMBLE = 0.03  # the chance that a step of a rehearsal leaves the plan
_SLOTS_SEARCHED_A_STEP = 64  # on average, where a survey's searches fail
_REST_ON_A_TOUR = 3


class Explorer(NamedTuple):
    experience: Experience
    memory: Tasks
    tasks: int  # how many players have one
    kinds: Floats  # [kind]: the chance of an episode of that kind
    needs: Needs
    play: Floats  # [memory, slot, action]: the hopeful plan's
    first_actions: int
    tours: Tours
    router: Router
    avoided: Bools  # [memory]: by the route that is being sought
    cursor: Longs  # at _KIND, and _RESTING: the steps until the next search
    ambition: Floats  # [1]: the gain that a survey's next search hopes for


@hot_kernel
def explore(
    simulator: Simulator, explorer: Explorer, memory: Tasks, episodes: int, watch: bool
) -> bool:
    return play_episodes(simulator, explorer, memory, episodes, watch, act, update)


@hot_kernel
def act(explorer: Explorer, episode: Episode, t: int, stream: Stream) -> int:
    if t == 0:
        begin(explorer.experience, episode.states[0])
        _choose_kind(explorer, stream)
    slot, memory = explorer.experience.slot_of[episode.states[t]], episode.memories[t]
    joint = follow_route(explorer.router, slot)
    if explorer.cursor[_KIND] == _REHEARSAL:
        joint = _planned(explorer, slot, memory, stream)
    elif joint == NO_MOVE:
        joint = _set_out(explorer, slot, memory, stream)
    return _least_tried(explorer, slot, memory, stream) if joint == NO_MOVE else joint


@hot_kernel
def update(explorer: Explorer, episode: Episode, t: int, stream: Stream) -> None:
    experience, kind, finished = explorer.experience, explorer.cursor[_KIND], 0
    for has_finished in episode.finished[t + 1]:
        finished += has_finished
    record(experience, episode, t, 0 < explorer.tasks == finished)
    slot, joint = experience.slot_of[episode.states[t]], episode.actions[t]
    note_try(explorer.needs, slot, joint, experience.pairs[slot, joint, TRIES])
    if read_letter(explorer.tours, episode.memories[t], episode.letters[t], kind >= _TOUR, stream):
        forget_route(explorer.router)
    if kind >= _TOUR and episode.finished[t + 1, kind - _TOUR]:
        explorer.cursor[_KIND] = _SURVEY
        forget_route(explorer.router)


@hot_kernel
def _choose_kind(explorer: Explorer, stream: Stream) -> None:
    forget_route(explorer.router)
    kind = draw(explorer.kinds, stream)
    explorer.cursor[_KIND], explorer.cursor[_RESTING] = kind, 0
    explorer.ambition[0] = explorer.needs.highest
    if kind >= _TOUR:
        start_tour(explorer.tours, kind - _TOUR, stream)


@hot_kernel
def _planned(explorer: Explorer, slot: int, memory: int, stream: Stream) -> int:
    rows, total = explorer.first_actions, 0.0
    for action in range(rows if slot < explorer.play.shape[1] else 0):
        total += explorer.play[memory, slot, action]
    if total == 0 or uniform(stream) < _TREMBLE:
        return NO_MOVE
    play = explorer.play[memory, slot]
    first = draw(play[:rows], stream)
    return first if rows == len(play) else first * (len(play) - rows) + draw(play[rows:], stream)


@hot_kernel
def _set_out(explorer: Explorer, slot: int, memory: int, stream: Stream) -> int:
    """The first joint action of a new route. After a search that fails, the next one waits."""
    cursor, router, tours = explorer.cursor, explorer.router, explorer.tours
    if cursor[_RESTING] > 0:
        cursor[_RESTING] -= 1
        return NO_MOVE
    touring = cursor[_KIND] >= _TOUR
    if touring:
        choose_leg(tours, memory, cursor[_KIND] - _TOUR, stream)
    enough = 1.0 if touring else max(explorer.ambition[0] / 2, 1.0)
    successor, avoided = explorer.memory.successor, explorer.avoided
    goal = Goal(touring, explorer.needs.gains, enough, tours.leg, successor, avoided)
    _mark_avoided(explorer, memory)
    for lucky in (False, True):
        gain = find_route(router, explorer.experience, goal, slot, memory, lucky, stream)
        if gain > 0:
            explorer.ambition[0] = gain
            return follow_route(router, slot)
    cursor[_RESTING] = router.marks[SEARCHED] // _SLOTS_SEARCHED_A_STEP
    if touring:
        give_up_leg(tours)
        cursor[_RESTING] = min(cursor[_RESTING], _REST_ON_A_TOUR)
    return NO_MOVE


@hot_kernel
def _mark_avoided(explorer: Explorer, memory: int) -> None:
    """A test's routes also leave the machine in the state that it is in."""
    player, rows = explorer.cursor[_KIND] - _TOUR, explorer.tours.rows
    testing = player >= 0 and is_testing(explorer.tours)
    for other in range(len(explorer.avoided)):
        strays = testing and rows[other, player] != rows[memory, player]
        explorer.avoided[other] = strays or _ends_the_work(explorer, other)


@hot_kernel
def _ends_the_work(explorer: Explorer, memory: int) -> bool:
    player = explorer.cursor[_KIND] - _TOUR
    tasks = explorer.memory
    return bool(tasks.finished[memory, player] if player >= 0 else tasks.over[memory])


@hot_kernel
def _least_tried(explorer: Explorer, slot: int, memory: int, stream: Stream) -> int:
    """But not one that is known to end the episode's work, if there is another."""
    pairs, outcomes = explorer.experience.pairs[slot], explorer.experience.outcomes
    chosen, fewest = int(uniform(stream) * len(pairs)), np.inf
    for joint in range(len(pairs)):
        letter, tries = outcomes[pairs[joint, FIRST], LETTER], pairs[joint, TRIES]
        if tries and _ends_the_work(explorer, explorer.memory.successor[memory, letter]):
            continue
        shuffled = tries + uniform(stream)
        if shuffled < fewest:
            chosen, fewest = joint, shuffled
    return chosen
