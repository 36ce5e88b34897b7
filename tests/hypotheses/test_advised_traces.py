from kibitz.core.automata.comparison import incompatibility
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.traces import Trace, TraceSet
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.options import IN_TRAINING

KEY = {"from": "h0", "when": "key", "to": "h1"}
ADVICE = DFA(propositions=["key"], initial="h0", accepting=["h1"], transitions=[KEY])
LOG = TraceSet.of([Trace(labels=[["key"], ["gem"], ["door"]], rewards=[0, 0, 1])])


def test_advice_binds_the_machine_only_up_to_the_given_number_of_traces():
    bound, free = (Hypothesis((), [ADVICE], None, IN_TRAINING, most) for most in (1, 0))
    for hypothesis in (bound, free):
        hypothesis.observe(LOG)
        assert hypothesis.advice == (ADVICE,)
    assert incompatibility(ADVICE, bound.machine) is None
    assert incompatibility(ADVICE, free.machine) == [["door"]]
