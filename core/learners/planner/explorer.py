"""The rule by which the players explore together. Each episode is of one of three kinds.

A *survey* tries the nearby pairs that gain most. A *tour* tests one player's machine by
going from label to label. A *rehearsal* follows the plan.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.games.memory import Tasks
from kibitz.core.learners.draws import Stream, draw, random_integer, uniform
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.planner.experience import FIRST, LETTER, TRIES, Experience, begin, record
from kibitz.core.learners.planner.guides import ADVICE, MACHINE, PROPOSITIONS, ROWS_END, Guides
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
from kibitz.core.learners.simulation import Simulator, play_episodes

SURVEY, REHEARSAL, TOUR = range(3)  # A tour for player p is of the kind TOUR + p.
CURSOR_FIELDS = 6
_KIND, _MACHINE_ROW, _ADVICE_ROW, _ON_A_LEG, _RESTING, _FAITH = range(CURSOR_FIELDS)
_UNADVISED = -1
_HEEDING = 0.7  # the share of tours that follow advice; the others can refute it
_RARE_LEGS = 0.25  # of the legs that try a machine, as against following it
_TREMBLE = 0.03  # the chance that a step of a rehearsal leaves the plan
_DEGREES_OF_FAITH = 4
_REST_ON_A_TOUR = 3
_TRIES_OF_AN_ENDING = 2
_SLOTS_SEARCHED_A_STEP = 64  # on average, where searches fail


class Explorer(NamedTuple):
    experience: Experience
    needs: Needs
    play: Floats  # [memory, slot, action]: the plan's
    first_actions: int
    kinds: Floats  # [kind]: the chance of an episode of that kind
    guides: Guides
    read: Longs  # [memory, letter]: how often, under these machines
    successor: Ints  # [memory, letter]
    avoided: Bools  # [kind, memory]
    has_task: Bools  # [player]
    router: Router
    leg: Bools  # [letter]: those that end the tour's present leg
    cursor: Longs
    ambition: Floats  # [1]: the gain that the next search of a survey hopes for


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
    if joint == NO_MOVE and explorer.cursor[_KIND] == REHEARSAL:
        joint = _planned(explorer, slot, memory, stream)
    elif joint == NO_MOVE:
        joint = _set_out(explorer, slot, memory, stream)
    return _least_tried(explorer, slot, memory, stream) if joint == NO_MOVE else joint


@hot_kernel
def update(explorer: Explorer, episode: Episode, t: int, stream: Stream) -> None:
    cursor, letter = explorer.cursor, episode.letters[t]
    tasks = finished = 0
    for player in range(len(explorer.has_task)):
        tasks += explorer.has_task[player]
        finished += episode.finished[t + 1, player]
    record(explorer.experience, episode, t, 0 < tasks == finished)
    slot, joint = explorer.experience.slot_of[episode.states[t]], episode.actions[t]
    note_try(explorer.needs, slot, joint, explorer.experience.pairs[slot, joint, TRIES])
    explorer.read[episode.memories[t], letter] += 1
    if cursor[_KIND] < TOUR:
        return
    for field in (_MACHINE_ROW, _ADVICE_ROW):
        if cursor[field] != _UNADVISED:
            cursor[field] = explorer.guides.successor[cursor[field], letter]
    if episode.finished[t + 1, cursor[_KIND] - TOUR]:
        cursor[_KIND] = SURVEY
    if explorer.leg[letter] or cursor[_KIND] == SURVEY:
        cursor[_ON_A_LEG] = False
        forget_route(explorer.router)


@hot_kernel
def _choose_kind(explorer: Explorer, stream: Stream) -> None:
    cursor = explorer.cursor
    forget_route(explorer.router)
    explorer.ambition[0] = explorer.needs.highest
    cursor[_KIND], cursor[_ON_A_LEG], cursor[_RESTING] = draw(explorer.kinds, stream), False, 0
    if cursor[_KIND] >= TOUR:
        first_row = explorer.guides.first_row[cursor[_KIND] - TOUR]
        cursor[_MACHINE_ROW] = first_row[MACHINE]
        cursor[_ADVICE_ROW] = first_row[ADVICE] if uniform(stream) < _HEEDING else _UNADVISED
        cursor[_FAITH] = random_integer(stream) % _DEGREES_OF_FAITH


@hot_kernel
def _planned(explorer: Explorer, slot: int, memory: int, stream: Stream) -> int:
    if slot >= explorer.play.shape[1] or uniform(stream) < _TREMBLE:
        return NO_MOVE
    play, rows = explorer.play[memory, slot], explorer.first_actions
    first = draw(play[:rows], stream)
    if play[first] == 0:
        return NO_MOVE
    if rows == len(play):
        return first
    return first * (len(play) - rows) + draw(play[rows:], stream)


@hot_kernel
def _set_out(explorer: Explorer, slot: int, memory: int, stream: Stream) -> int:
    """The first joint action of a new route. After a search that fails, the next one waits."""
    cursor, router = explorer.cursor, explorer.router
    if cursor[_RESTING] > 0:
        cursor[_RESTING] -= 1
        return NO_MOVE
    touring = cursor[_KIND] >= TOUR
    if touring and not cursor[_ON_A_LEG]:
        _choose_leg(explorer, memory, stream)
    avoided = explorer.avoided[cursor[_KIND]]
    enough = 1.0 if touring else max(explorer.ambition[0] / 2, 1.0)
    goal = Goal(touring, explorer.needs.gains, enough, explorer.leg, explorer.successor, avoided)
    for lucky in (False, True):
        explorer.ambition[0] = find_route(
            router, explorer.experience, goal, slot, memory, lucky, stream
        )
        joint = follow_route(router, slot)
        if joint != NO_MOVE:
            return joint
    cursor[_RESTING] = router.marks[SEARCHED] // _SLOTS_SEARCHED_A_STEP
    if touring:
        cursor[_ON_A_LEG], cursor[_RESTING] = False, min(cursor[_RESTING], _REST_ON_A_TOUR)
    return NO_MOVE


@hot_kernel
def _choose_leg(explorer: Explorer, memory: int, stream: Stream) -> None:
    """Head for what the advice or the machine says comes next, or for something to try them by."""
    cursor, guides = explorer.cursor, explorer.guides
    cursor[_ON_A_LEG] = True
    if cursor[_ADVICE_ROW] != _UNADVISED and _head_for(explorer, cursor[_ADVICE_ROW]):
        return
    # Some tours never follow the machine, and some do on most legs.
    follows = random_integer(stream) % _DEGREES_OF_FAITH < cursor[_FAITH]
    if follows and _head_for(explorer, cursor[_MACHINE_ROW]):
        return
    first_row = guides.first_row[cursor[_KIND] - TOUR]
    propositions = first_row[ROWS_END] - first_row[PROPOSITIONS]
    if propositions and uniform(stream) > _RARE_LEGS:
        _head_for(explorer, first_row[PROPOSITIONS] + random_integer(stream) % propositions)
    else:
        _head_for_a_rare_letter(explorer.read[memory], explorer.leg, stream)
    for letter in range(len(explorer.leg)):
        if explorer.read[memory, letter] >= _TRIES_OF_AN_ENDING:
            explorer.leg[letter] &= not _ends(explorer, memory, letter)


@hot_kernel
def _ends(explorer: Explorer, memory: int, letter: int) -> bool:
    return bool(explorer.avoided[explorer.cursor[_KIND], explorer.successor[memory, letter]])


@hot_kernel
def _head_for(explorer: Explorer, row: int) -> bool:
    some = False
    for letter in range(len(explorer.leg)):
        explorer.leg[letter] = explorer.guides.letters[row, letter]
        some |= explorer.leg[letter]
    return some


@hot_kernel
def _head_for_a_rare_letter(read: Longs, leg: Bools, stream: Stream) -> None:
    """Any that this memory has read no more often than the rarest of three drawn at random."""
    most = np.inf
    for _ in range(min(len(read), 3)):
        most = min(most, read[random_integer(stream) % len(read)])
    for letter in range(len(leg)):
        leg[letter] = read[letter] <= most


@hot_kernel
def _least_tried(explorer: Explorer, slot: int, memory: int, stream: Stream) -> int:
    """But not one that is known to cut the episode's work short, if there is another."""
    pairs, outcomes = explorer.experience.pairs[slot], explorer.experience.outcomes
    chosen, fewest = int(uniform(stream) * len(pairs)), np.inf
    for joint in range(len(pairs)):
        if pairs[joint, TRIES] and _ends(explorer, memory, outcomes[pairs[joint, FIRST], LETTER]):
            continue
        tries = pairs[joint, TRIES] + uniform(stream)
        if tries < fewest:
            chosen, fewest = joint, tries
    return chosen
