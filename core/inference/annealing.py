"""Simulated annealing over rules, by the length of the rules plus that of what they leave unsaid.

Rules have guards and targets only. Each pays what most of its steps were paid, and the entropy of
those payments is its loss. So a state that makes rewards more predictable is a gain, even while
the machine still gets them wrong: sparse rewards give no other trail to follow.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.inference.drafts import CATCH_ALL_LENGTH, EDGE_LENGTH
from kibitz.core.inference.moves import (
    ABSENT,
    FIRST_LITERAL,
    TARGET,
    Book,
    Dice,
    change,
    copy_rule,
    roll,
)
from kibitz.core.inference.obedience import Advice

Indices = NDArray[np.uint32]  # Unsigned, so that indexing by them needs no test for a minus sign.

# A step's outcome is 3 * kind + ending + 1, where kind 0 is a reward that was not observed.
ENDINGS = 3
_GOES_ON, _ENDED = 1, 2
_STATE_LENGTH = 2.0
_TEMPERATURE = 0.67
_FITTING = -1e9
_MOST_WEIGHT_KEPT = 2.0  # so that the scores of different chains compare
_BREACH_LOSS = 4.0  # for each place where the machine pays against the advice


class Steps(NamedTuple):
    """The traces to fit. A poor change is dropped after the first few of the `stages`."""

    letters: Indices
    outcomes: Indices
    offsets: Longs
    stages: Longs  # [stage + 1]: numbers of traces
    amounts: Ints  # [kind]: positions among the payments
    idle_outcome: int  # what rule 0 must give, if it is pinned
    x_log_x: Floats


class Bench(NamedTuple):
    """Room to score a book."""

    compiled: Book  # the rules that `cells` stands for
    cells: Indices  # [state * letters + letter, 2]: the next state's row, and the rule's tallies
    tallies: Ints  # [(state * rules + rule) * outcomes + outcome]
    verdicts: Ints  # [state, rule, 3]: its amount, whether it ends, and whether that was observed
    losses: Floats  # [2, stage]: of the current book, and of the one on trial
    pairs: Ints  # a queue of (state, advice state)
    seen: Bools  # [state, advice state]


class Chain(NamedTuple):
    current: Book
    trial: Book
    best: Book
    best_verdicts: Ints
    # The weight of the loss against the length rises from the first to the second.
    weights: Floats
    exact: bool  # whether any book that fits is better than all that do not


@hot_kernel
def anneal(
    chain: Chain, dice: Dice, steps: Steps, advice: Advice, bench: Bench, changes: int, alarm: Ints
) -> tuple[float, int]:
    """Leave the best book met in `chain.best`, and return its score and the steps replayed.

    The score is below 0 just if the chain is `exact` and the book fits.
    """
    current, trial, losses = chain.current, chain.trial, bench.losses
    weight, growth = chain.weights[0], (chain.weights[1] / chain.weights[0]) ** (1 / changes)
    length = loss = record = math.inf
    replayed = 0
    for attempt in range(changes):
        if alarm[0]:
            break
        weight *= growth
        states = _find_states(current, dice, bench.seen)
        _copy(trial, current, dice, states)
        if attempt and not change(trial, dice, states):
            continue
        states = _find_states(trial, dice, bench.seen)
        new_length = _length(trial, dice, states)
        luck = -math.log((roll(dice, 1 << 30) + 1) / (1 << 30)) * _TEMPERATURE
        affordable = (length - new_length + luck) / weight  # the rise in loss that would pass
        if affordable < -loss:
            continue
        _compile(trial, dice, states, steps, bench)
        for stage in range(len(steps.stages) - 1):
            replayed += _replay(steps, bench, stage)
            new_loss, errors = _judge(trial, dice, states, steps, bench)
            losses[1, stage] = new_loss
            if attempt and new_loss - losses[0, stage] > max(affordable, 0.0) + 1.0:
                new_loss = math.inf
                break
        if new_loss - loss > affordable:
            continue
        breaches = _breaches(advice, dice, steps, bench)
        new_loss += _BREACH_LOSS * breaches
        new_length += _paying_defaults(trial, dice, states, steps, bench)
        if new_length + weight * new_loss > length + weight * loss + luck:
            continue
        length, loss = new_length, new_loss
        _copy(current, trial, dice, states)
        for stage in range(losses.shape[1]):
            losses[0, stage] = losses[1, stage]
        if chain.exact and not errors and not breaches:
            score = _FITTING + 1e4 * states + length
        else:
            score = length + min(chain.weights[1], _MOST_WEIGHT_KEPT) * loss
        if score < record:
            record = score
            _keep(chain, dice, states, bench)
    return record, replayed


@hot_kernel
def _find_states(book: Book, dice: Dice, seen: Bools) -> int:
    """Fill `dice.in_use`, and return how many of them the initial state leads to."""
    order = dice.in_use
    for state in range(len(order)):
        seen[state, 0] = state == 0
    order[0], done, found = 0, 0, 1
    while done < found:
        for rule in range(book.lengths[order[done]]):
            target = book.rules[order[done], rule, TARGET]
            if not seen[target, 0]:
                seen[target, 0], order[found] = True, target
                found += 1
        done += 1
    for state in range(len(order)):
        if not seen[state, 0]:
            order[done] = state
            done += 1
    return found


@hot_kernel
def _copy(into: Book, source: Book, dice: Dice, states: int) -> None:
    for at in range(states):
        state = dice.in_use[at]
        into.lengths[state] = source.lengths[state]
        for rule in range(source.lengths[state]):
            copy_rule(into, state, rule, source, state, rule)


@hot_kernel
def _keep(chain: Chain, dice: Dice, states: int, bench: Bench) -> None:
    _copy(chain.best, chain.trial, dice, states)
    for at in range(states):
        state = dice.in_use[at]
        for rule in range(chain.trial.lengths[state]):
            for column in range(2):
                chain.best_verdicts[state, rule, column] = bench.verdicts[state, rule, column]


@hot_kernel
def _length(book: Book, dice: Dice, states: int) -> float:
    length = _STATE_LENGTH * states
    for at in range(states):
        state = dice.in_use[at]
        length += CATCH_ALL_LENGTH * (book.rules[state, 0, TARGET] != state)
        for rule in range(1, book.lengths[state]):
            length += EDGE_LENGTH
            for column in range(FIRST_LITERAL, book.rules.shape[2]):
                length += book.rules[state, rule, column] != ABSENT
    return length


@hot_kernel
def _paying_defaults(book: Book, dice: Dice, states: int, steps: Steps, bench: Bench) -> float:
    """The length of the rules 0 that stay put, but must be written because they pay or end."""
    length = 0.0
    for at in range(states):
        state = dice.in_use[at]
        silent = bench.verdicts[state, 0, 0] == steps.amounts[0] and not bench.verdicts[state, 0, 1]
        length += CATCH_ALL_LENGTH * (book.rules[state, 0, TARGET] == state and not silent)
    return length


@hot_kernel
def _compile(book: Book, dice: Dice, states: int, steps: Steps, bench: Bench) -> None:
    """Bring `cells` up to date, and clear the tallies."""
    rules, letters, outcomes = book.rules, dice.truth.shape[1], ENDINGS * len(steps.amounts)
    for at in range(states):
        state = dice.in_use[at]
        first_tally = state * rules.shape[1] * outcomes
        for tally in range(book.lengths[state] * outcomes):
            bench.tallies[first_tally + tally] = 0
        bench.tallies[first_tally + steps.idle_outcome] = dice.pinned
        stale = book.lengths[state] != bench.compiled.lengths[state]
        for rule in range(book.lengths[state]):
            for column in range(rules.shape[2]):
                stale |= rules[state, rule, column] != bench.compiled.rules[state, rule, column]
        bench.compiled.lengths[state] = book.lengths[state]
        for rule in range(book.lengths[state] if stale else 0):
            copy_rule(bench.compiled, state, rule, book, state, rule)
            for letter in range(letters):
                for column in range(FIRST_LITERAL, rules.shape[2]):
                    literal = rules[state, rule, column]
                    if literal != ABSENT and not dice.truth[literal, letter]:
                        break
                else:
                    bench.cells[state * letters + letter, 0] = rules[state, rule, TARGET] * letters
                    bench.cells[state * letters + letter, 1] = first_tally + rule * outcomes


@hot_kernel
def _replay(steps: Steps, bench: Bench, stage: int) -> int:
    letters, outcomes, offsets = steps.letters, steps.outcomes, steps.offsets
    cells, tallies = bench.cells, bench.tallies
    for trace in range(steps.stages[stage], steps.stages[stage + 1]):
        row = np.uint32(0)
        for step in range(np.uint64(offsets[trace]), np.uint64(offsets[trace + 1])):
            cell = row + letters[step]
            row = cells[cell, 0]
            tallies[cells[cell, 1] + outcomes[step]] += 1
    return int(offsets[steps.stages[stage + 1]] - offsets[steps.stages[stage]])


@hot_kernel
def _judge(book: Book, dice: Dice, states: int, steps: Steps, bench: Bench) -> tuple[float, int]:
    """Give each rule its verdict. Return the loss, and the rewards and endings got wrong."""
    tallies, x_log_x, kinds = bench.tallies, steps.x_log_x, len(steps.amounts)
    loss, errors = 0.0, 0
    for at in range(states):
        state = dice.in_use[at]
        for rule in range(book.lengths[state]):
            first = (state * book.rules.shape[1] + rule) * kinds * ENDINGS
            going, ended = tallies[first + _GOES_ON], tallies[first + _ENDED]
            observed = commonest = most = 0
            spread = 0.0
            for kind in range(1, kinds):
                own = first + kind * ENDINGS
                going, ended = going + tallies[own + _GOES_ON], ended + tallies[own + _ENDED]
                count = tallies[own] + tallies[own + _GOES_ON] + tallies[own + _ENDED]
                observed, spread = observed + count, spread + x_log_x[count]
                if count > most:
                    commonest, most = kind, count
            wrong = observed - most + min(going, ended)
            if wrong:
                loss += x_log_x[observed] - spread
                loss += x_log_x[going + ended] - x_log_x[going] - x_log_x[ended]
                errors += wrong
            bench.verdicts[state, rule, 0] = steps.amounts[commonest]
            bench.verdicts[state, rule, 1] = ended > going
            bench.verdicts[state, rule, 2] = observed > 0
    return loss, errors


@hot_kernel
def _breaches(advice: Advice, dice: Dice, steps: Steps, bench: Bench) -> int:
    """Walk the product with the advice, and count the moves that pay where it rejects."""
    seen, pairs, verdicts, letters = bench.seen, bench.pairs, bench.verdicts, dice.truth.shape[1]
    for state in range(seen.shape[0]):
        for advised in range(len(advice.ceiling)):
            seen[state, advised] = False
    done, found, breaches = 0, len(advice.starts), 0
    for at in range(found):
        pairs[at, 0], pairs[at, 1], seen[0, advice.starts[at]] = 0, advice.starts[at], True
    while done < found:
        state, breached = pairs[done, 0], False
        for letter in range(letters):
            row, tally = bench.cells[state * letters + letter]
            rule = np.int64(tally) // (ENDINGS * len(steps.amounts)) % verdicts.shape[1]
            target, advised = np.int64(row) // letters, advice.successor[pairs[done, 1], letter]
            if verdicts[state, rule, 0] > advice.ceiling[advised]:
                if verdicts[state, rule, 2]:
                    breached = True
                else:
                    verdicts[state, rule, 0] = advice.ceiling[advised]
            if not verdicts[state, rule, 1] and not seen[target, advised]:
                pairs[found, 0], pairs[found, 1], seen[target, advised] = target, advised, True
                found += 1
        done, breaches = done + 1, breaches + breached
    return breaches
