"""Random changes to a machine's rules, for the local search."""

from typing import NamedTuple

from kibitz.core.arrays import Bools, Ints, Longs
from kibitz.core.compiled import hot_kernel

# A rule's columns: its target, then its literals. The first literal is positive, so that only
# rule 0, which has none, takes the empty label. Later rules overrule earlier ones.
TARGET, FIRST_LITERAL = 0, 1
ABSENT = -1


class Book(NamedTuple):
    rules: Ints  # [state, rule, column]
    lengths: Ints  # [state]: 0 if the state is not in use


class Dice(NamedTuple):
    """What the moves draw on."""

    seed: Longs  # [1]
    truth: Bools  # [literal, letter]
    positives: Ints  # the positive literals that are true of some label
    in_use: Ints  # the states that the initial one leads to, and then the others
    spare: Ints  # [2, state]
    pinned: bool  # whether rule 0 must stay put


@hot_kernel
def roll(dice: Dice, sides: int) -> int:
    """Knuth's 64-bit linear congruential generator, whose state is plain data."""
    dice.seed[0] = dice.seed[0] * 6364136223846793005 + 1442695040888963407
    return int((((dice.seed[0] >> 33) & 0x7FFFFFFF) * sides) >> 31)


@hot_kernel
def copy_rule(into: Book, state: int, at: int, source: Book, other: int, rule: int) -> None:
    for column in range(into.rules.shape[2]):
        into.rules[state, at, column] = source.rules[other, rule, column]


@hot_kernel
def change(book: Book, dice: Dice, states: int) -> bool:
    """Make one random change, and say whether there was room for it."""
    state, other = dice.in_use[roll(dice, states)], dice.in_use[roll(dice, states)]
    length, kind = book.lengths[state], roll(dice, 100)
    rule = 1 + roll(dice, length - 1)
    if kind < 3:
        return states < len(dice.in_use) and _remember(book, dice, states, state * roll(dice, 2))
    if kind < 24:
        return _add_rule(book, dice, states, state, other)
    if kind < 42:
        return states < len(dice.in_use) and _split(book, dice, states, state)
    if kind < 50:
        return state != other and _merge(book, dice, states, state, other)
    if kind < 53 and not dice.pinned:
        book.rules[state, 0, TARGET] = other
        return True
    if length == 1:
        return False
    if kind < 65:
        _drop_rule(book, state, rule)
    elif kind < 77:
        book.rules[state, rule, TARGET] = other
    elif kind < 83:
        _swap_rules(book, state, rule, 1 + roll(dice, length - 1))
    else:
        _change_guard(book, dice, state, rule)
    return True


@hot_kernel
def _add_rule(book: Book, dice: Dice, states: int, state: int, target: int) -> bool:
    """The guard is often another rule's, since few propositions matter."""
    at, model = book.lengths[state], dice.in_use[roll(dice, states)]
    models = book.lengths[model] - 1
    if not _append_rule(book, state, dice.positives[roll(dice, len(dice.positives))], target):
        return False
    kind = roll(dice, 8)
    if models and kind < 3:
        copy_rule(book, state, at, book, model, 1 + roll(dice, models))
    elif kind < 5:
        _describe_label(book, dice, state, at, roll(dice, dice.truth.shape[1]))
    if roll(dice, 8) == 0:
        _add_literal(book, dice, state, at)
    book.rules[state, at, TARGET] = target
    if roll(dice, 3) == 0:
        _swap_rules(book, state, at, 1 + roll(dice, at))
    return True


@hot_kernel
def _describe_label(book: Book, dice: Dice, state: int, rule: int, letter: int) -> None:
    """Ask for what holds in one label: events that coincide may need a rule of their own."""
    column = FIRST_LITERAL
    for literal in dice.positives:
        if dice.truth[literal, letter] and column < book.rules.shape[2]:
            book.rules[state, rule, column] = literal
            column += 1


@hot_kernel
def _split(book: Book, dice: Dice, states: int, state: int) -> bool:
    """Copy a state, and lead to the copy by an edge that led to the state or by a new one."""
    twin = dice.in_use[states]
    length = book.lengths[twin] = book.lengths[state]
    for rule in range(length):
        copy_rule(book, twin, rule, book, state, rule)
        if book.rules[twin, rule, TARGET] == state:
            book.rules[twin, rule, TARGET] = twin
    if roll(dice, 3):
        if length > 1 and roll(dice, 2):  # The new edge becomes a precondition of an old one.
            _drop_rule(book, state, 1 + roll(dice, length - 1))
        return _add_rule(book, dice, states, state, twin)
    for _ in range(4 * states):
        source = dice.in_use[roll(dice, states)]
        rule = roll(dice, book.lengths[source])
        if book.rules[source, rule, TARGET] == state and (rule or not dice.pinned):
            book.rules[source, rule, TARGET] = twin
            if length > 1 and roll(dice, 2):
                _drop_rule(book, twin, 1 + roll(dice, length - 1))
            return True
    return False


@hot_kernel
def _remember(book: Book, dice: Dice, states: int, first: int) -> bool:
    """From one state on, remember whether a proposition has held: parts may come in any order."""
    twins, queue = dice.spare[0], dice.spare[1]
    for at in range(states):
        twins[dice.in_use[at]] = ABSENT
    done, found, queue[0], twins[first] = 0, 1, first, dice.in_use[states]
    while done < found:
        state = queue[done]
        for rule in range(book.lengths[state]):
            target = book.rules[state, rule, TARGET]
            if twins[target] == ABSENT:
                if states + found == len(dice.in_use):
                    return False
                twins[target], queue[found] = dice.in_use[states + found], target
                found += 1
        done += 1
    literal = dice.positives[roll(dice, len(dice.positives))]
    for at in range(found):
        state, twin = queue[at], twins[queue[at]]
        book.lengths[twin] = book.lengths[state]
        known = False
        for rule in range(book.lengths[state]):
            copy_rule(book, twin, rule, book, state, rule)
            book.rules[twin, rule, TARGET] = twins[book.rules[state, rule, TARGET]]
            if book.rules[state, rule, FIRST_LITERAL] == literal:
                book.rules[state, rule, TARGET], known = book.rules[twin, rule, TARGET], True
        if not known and not _append_rule(book, state, literal, twin):
            return False
    return True


@hot_kernel
def _append_rule(book: Book, state: int, literal: int, target: int) -> bool:
    at = book.lengths[state]
    if at == book.rules.shape[1]:
        return False
    book.lengths[state] += 1
    for column in range(book.rules.shape[2]):
        book.rules[state, at, column] = ABSENT
    book.rules[state, at, TARGET], book.rules[state, at, FIRST_LITERAL] = target, literal
    return True


@hot_kernel
def _merge(book: Book, dice: Dice, states: int, lost: int, kept: int) -> bool:
    """Send the edges into one state to another, most often to a successor."""
    if book.lengths[lost] > 1 and roll(dice, 2):
        kept = book.rules[lost, 1 + roll(dice, book.lengths[lost] - 1), TARGET]
    if lost == 0:  # The initial state keeps its number.
        book.lengths[0] = book.lengths[kept]
        for rule in range(book.lengths[0]):
            copy_rule(book, 0, rule, book, kept, rule)
        lost, kept = kept, lost
    for at in range(states):
        state = dice.in_use[at]
        for rule in range(book.lengths[state]):
            if book.rules[state, rule, TARGET] == lost:
                book.rules[state, rule, TARGET] = kept
    return lost != kept


@hot_kernel
def _drop_rule(book: Book, state: int, rule: int) -> None:
    book.lengths[state] -= 1
    for later in range(rule, book.lengths[state]):
        copy_rule(book, state, later, book, state, later + 1)


@hot_kernel
def _swap_rules(book: Book, state: int, one: int, other: int) -> None:
    rules = book.rules
    for column in range(rules.shape[2]):
        kept = rules[state, one, column]
        rules[state, one, column] = rules[state, other, column]
        rules[state, other, column] = kept


@hot_kernel
def _change_guard(book: Book, dice: Dice, state: int, rule: int) -> None:
    rules, kind = book.rules, roll(dice, 4)
    column = FIRST_LITERAL + 1 + roll(dice, rules.shape[2] - 2)
    for _ in range(4):  # Look for a literal to drop.
        if rules[state, rule, column] == ABSENT:
            column = FIRST_LITERAL + 1 + roll(dice, rules.shape[2] - 2)
    literal = rules[state, rule, column]
    if kind < 2 and literal != ABSENT:
        rules[state, rule, column] = ABSENT
        if kind == 0 and literal % 2 == 0:
            rules[state, rule, FIRST_LITERAL] = literal
    elif kind % 2:
        _add_literal(book, dice, state, rule)
    else:
        rules[state, rule, FIRST_LITERAL] = dice.positives[roll(dice, len(dice.positives))]


@hot_kernel
def _add_literal(book: Book, dice: Dice, state: int, rule: int) -> None:
    for column in range(FIRST_LITERAL + 1, book.rules.shape[2]):
        if book.rules[state, rule, column] == ABSENT:
            positive = dice.positives[roll(dice, len(dice.positives))]
            book.rules[state, rule, column] = positive + roll(dice, 2)
            return
