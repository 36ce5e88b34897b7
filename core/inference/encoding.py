"""Is there a machine of this many states? The question as clauses, which grow with the evidence.

Variables, for states i and j, letter a, tree node v and advice state h:

    edge[i][a][j]      a takes i to j
    at[v][i]           the prefix v leads to i
    pays[a][range][i]  a pays an amount in that range from i
    meets[h][i]        some label sequence leads to both i and h
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np

from kibitz.core.arrays import Ints, Longs
from kibitz.core.automata.machines import Table
from kibitz.core.automata.traces import ENDED, GOES_ON
from kibitz.core.inference.cliques import must_differ
from kibitz.core.inference.obedience import Advice
from kibitz.core.inference.sample import Sample
from kibitz.core.inference.tree import ENDING

Clauses = Iterator[list[int]]


class Encoding:
    """State 0 is initial, the clique's nodes take the first states, and the last may be terminal.

    Each method yields clauses that the solver has not had yet.
    """

    def __init__(
        self, sample: Sample, advice: Advice, states: int, clique: Ints, most_wrong: int
    ) -> None:
        self.sample, self.advice, self.clique, self.most_wrong = sample, advice, clique, most_wrong
        self.states, self.letters = range(states), range(advice.successor.shape[1])
        self.variables = 0
        self.edge = [[self._fresh(states) for _ in self.letters] for _ in self.states]
        self.pays: list[dict[tuple[int, int], range]] = [{} for _ in self.letters]
        self.last_is_terminal, self.true = self._fresh(2)
        self.at: dict[int, dict[int, int]] = {0: {0: self.true}}
        self.must_end = np.count_nonzero(sample.traces.endings == ENDED) > most_wrong
        self.encoded: dict[int, int] = {}  # steps, by trace
        self._excuses: dict[int, list[int]] = {}  # by trace: the variable that sets it aside
        self._excused: Sequence[int] = ()  # [n]: more than n traces are set aside

    def _fresh(self, count: int) -> range:
        self.variables += count
        return range(self.variables - count + 1, self.variables + 1)

    def frame(self) -> Clauses:
        """All that does not depend on which steps are encoded."""
        yield [self.true]
        for state, letter in product(self.states, self.letters):
            yield from self._exactly_one(self.edge[state][letter])
        yield from self._terminal_state()
        yield from self._breadth_first_order()
        yield from self._obedience()
        if self.sample.idle_amount is not None:
            yield from self._idle_letter(self.sample.idle_amount)
        if len(self.clique) > 1:
            latest = np.maximum.accumulate(self.sample.tree.node_of_step)
            steps = np.searchsorted(latest, self.clique[1:])
            for trace, step in zip(self.sample.trace_of(steps).tolist(), steps, strict=True):
                yield from self.prefix(trace, int(step - self.sample.traces.offsets[trace]) + 1)

    def _exactly_one(self, options: range) -> Clauses:
        yield list(options)
        if len(options) <= 12:
            yield from ([-one, -other] for one, other in combinations(options, 2))
            return
        so_far = self._fresh(len(options))
        for at, option in enumerate(options):
            yield [-option, so_far[at]]
            if at:
                yield [-so_far[at - 1], so_far[at]]
                yield [-so_far[at - 1], -option]

    def _terminal_state(self) -> Clauses:
        if self.must_end or not self.sample.has_terminal:
            yield [self.last_is_terminal if self.must_end else -self.last_is_terminal]
        yield from ([-self.last_is_terminal, targets[-1]] for targets in self.edge[-1])

    def _breadth_first_order(self) -> Clauses:
        """Number the free states as the table's rows first mention them, to break symmetry."""
        cells = [targets for row in self.edge for targets in row]
        free = self.states[len(self.clique) : len(self.states) - self.sample.has_terminal]
        for state in free:
            earlier = cells[: state * len(self.letters)]
            mentioned = [-self.true, *self._fresh(len(earlier))]  # [cell]: before that cell
            for at, targets in enumerate(earlier):
                yield [-mentioned[at + 1], mentioned[at], targets[state]]
                yield [mentioned[at + 1], -mentioned[at]]
                yield [mentioned[at + 1], -targets[state]]
            yield from ([-targets[state], mentioned[-1]] for targets in cells[len(earlier) :])
            if state + 1 in free:
                for at, targets in enumerate(cells):
                    yield [-targets[state + 1], mentioned[min(at, len(earlier))]]

    def _obedience(self) -> Clauses:
        """No edge pays above the baseline where the advice rejects (Def. 6)."""
        meets = [self._fresh(len(self.states)) for _ in self.advice.ceiling]
        yield from ([meets[start][0]] for start in self.advice.starts)
        for advised, letter in product(range(len(meets)), self.letters):
            heeded = self.advice.successor[advised, letter]
            allowed = (0, int(self.advice.ceiling[heeded]))
            yield from self._new_range(letter, allowed)
            for state in self.states:
                over = [self.last_is_terminal] if state == self.states[-1] else []
                yield [-meets[advised][state], self.pays[letter][allowed][state], *over]
                for edge, met in zip(self.edge[state][letter], meets[heeded], strict=True):
                    yield [-meets[advised][state], -edge, met]

    def _idle_letter(self, amount: int) -> Clauses:
        yield from self._new_range(0, (amount, amount))
        for state in self.states:
            over = [self.last_is_terminal] if state == self.states[-1] else []
            yield [self.edge[state][0][state]]
            yield [self.pays[0][amount, amount][state], *over]

    def _new_range(self, letter: int, allowed: tuple[int, int]) -> Clauses:
        """Ranges that overlap in pairs share an amount, so only pairs need keeping apart."""
        known, (low, high) = self.pays[letter], allowed
        if allowed not in known:
            own = self._fresh(len(self.states))
            for (other_low, other_high), other in known.items():
                if low > other_high or high < other_low:
                    yield from ([-one, -two] for one, two in zip(own, other, strict=True))
            if not low <= self.sample.payments.zero <= high:
                yield [-self.last_is_terminal, -own[-1]]
            known[allowed] = own

    def prefix(self, trace: int, length: int) -> Clauses:
        """What the first steps of a trace say."""
        sample, start = self.sample, int(self.sample.traces.offsets[trace])
        if trace not in self._excuses:
            yield from self._new_excuse(trace)
        excuse, done = self._excuses[trace], self.encoded.get(trace, 0)
        if start == sample.traces.offsets[trace + 1]:
            yield from self._ending(self.at[0], int(sample.traces.endings[trace]), excuse)
            self.encoded[trace] = length
            return
        self.encoded[trace] = max(done, length)
        steps = slice(start + done, start + length)
        nodes = sample.tree.node_of_step[steps]
        columns = (nodes, sample.traces.letters[steps], sample.step_endings[steps])
        facts = np.column_stack([*columns, *(each[steps] for each in sample.ranges)]).tolist()
        before = self.at[int(sample.tree.node_of_step[start + done - 1]) if done else 0]
        for node, letter, ending, low, high in facts:
            if node not in self.at:
                yield from self._new_node(node, before, letter)
            if high - low + 1 < len(sample.payments.amounts):
                yield from self._new_range(letter, (low, high))
                pays = self.pays[letter][low, high]
                yield from ([-here, pays[state], *excuse] for state, here in before.items())
            before = self.at[node]
            yield from self._ending(before, ending, excuse)

    def _new_node(self, node: int, parent: dict[int, int], letter: int) -> Clauses:
        possible = self._possible_states(node)
        at = self.at[node] = dict(zip(possible, self._fresh(len(possible)), strict=True))
        yield list(at.values())
        for state, was in parent.items():
            edges = self.edge[state][letter]
            for target, now in at.items():
                yield [-was, -edges[target], now]
                yield [-was, -now, edges[target]]

    def _possible_states(self, node: int) -> list[int]:
        if self.most_wrong:
            return list(self.states)
        if node in self.clique:
            return [int(np.argmax(self.clique == node))]
        nodes = self.sample.tree.nodes
        ruled_out = must_differ(nodes, np.array([node], np.int32), self.clique)[0]
        goes_on = self.must_end and nodes[node, ENDING] == GOES_ON
        free = self.states[len(self.clique) : len(self.states) - int(goes_on)]
        return [*np.flatnonzero(~ruled_out).tolist(), *free]

    def _ending(self, at: dict[int, int], ending: int, excuse: list[int]) -> Clauses:
        in_last = at.get(self.states[-1], -self.true)
        if ending == ENDED:
            yield [in_last, *excuse]
            yield [self.last_is_terminal, *excuse]
        elif ending == GOES_ON and in_last != -self.true:
            yield [-in_last, -self.last_is_terminal, *excuse]

    def _new_excuse(self, trace: int) -> Clauses:
        """Let a trace be set aside, and count it in a sequential counter."""
        self._excuses[trace] = excuse = list(self._fresh(min(self.most_wrong, 1)))
        if excuse:
            before = self._excused
            self._excused = after = self._fresh(min(len(before) + 1, self.most_wrong))
            yield [-excuse[0], after[0]]
            for count, reached in enumerate(before):
                yield [-reached, after[count]]
                yield [-reached, -excuse[0], *after[count + 1 : count + 2]]

    def table(self, model: Longs) -> Table:
        """The machine in a model, given as the solver's literals."""
        holds = np.zeros(self.variables + 1, bool)
        holds[model[model > 0]] = True
        payments, shape = self.sample.payments, (len(self.states), len(self.letters))
        edges = holds[1 : 1 + shape[0] * shape[1] * shape[0]].reshape(*shape, shape[0])
        low = np.zeros(shape, np.int32)
        high = np.full(shape, len(payments.amounts) - 1, np.int32)
        for letter, ranges in enumerate(self.pays):
            for (first, last), variables in ranges.items():
                chosen = holds[variables.start : variables.stop]
                low[chosen, letter] = low[chosen, letter].clip(min=first)
                high[chosen, letter] = high[chosen, letter].clip(max=last)
        terminal = (np.array(self.states) == self.states[-1]) & holds[self.last_is_terminal]
        reward = payments.amounts[payments.plainest(low, high)]
        return Table(edges.argmax(axis=2).astype(np.int32), reward, terminal)

    def other_edges_than(self, table: Table) -> Clauses:
        cells = product(self.states, self.letters)
        yield [-self.edge[state][letter][table.successor[state, letter]] for state, letter in cells]
