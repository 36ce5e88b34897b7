import ast
import json

import pytest
from hypothesis import given, settings
from pygraphviz import AGraph

from kibitz.core.automata.comparison import distinguish
from kibitz.core.automata.formats.advice_files import load_dfas, load_players_dfas
from kibitz.core.automata.formats.machine_files import (
    load_machine,
    machine_from,
    parse_machines,
    write_machine,
)
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.machines import DFA
from kibitz.core.errors import InputError, LimitError
from tests.automata.strategies import (
    LABELS,
    automata,
    dfa,
    evaluate,
    guards,
    machine,
    machines,
    outputs,
    step,
    steps_to_differ,
)

AWKWARD = ['say "hi"\\', "a\\nb", "two\nlines", "&amp; <b>", "node", "__start0", " é ", "-1", "\\N"]


def read(text, name=""):
    with reading():
        return machine_from(parse_machines(text, name))


def edge(source, to, formula, reward=0):
    return f"({source},{to},'{formula}',ConstantRewardFunction({reward}))\n"


@given(automata)
def test_json_and_dot_give_back_the_same_automaton(automaton):
    assert read(write_machine(automaton, "json")) == automaton
    again = read(write_machine(automaton, "dot"))
    assert (type(again), again.transitions) == (type(automaton), automaton.transitions)
    assert (again.initial, set(again.marked)) == (automaton.initial, set(automaton.marked))
    assert again.propositions == automaton.propositions


@given(machines())
def test_txt_keeps_behaviour(task):
    assert steps_to_differ(task, read(write_machine(task, "txt"))) is None


def as_the_library_reads(text):
    """Its initial state and edges: one for each two states, with -1 for every terminal state."""
    initial, terminal, *rows = (
        ast.literal_eval(line.replace("ConstantRewardFunction", "")) for line in text.splitlines()
    )
    edges = {}
    for source, to, formula, reward in rows:
        edges.setdefault(source, {})[-1 if to in terminal else to] = (formula, reward)
    return initial, edges


def library_step(edges, label):
    def literal(text):
        return text == "True" or (text[1:] not in label if text[0] == "!" else text in label)

    for to, (formula, reward) in edges.items():
        if any(all(map(literal, term.split("&"))) for term in formula.split("|")):
            return to, reward
    return -1, 0


@settings(max_examples=200)
@given(machines().filter(lambda task: task.initial not in task.terminal))
def test_txt_means_the_same_to_the_reward_machines_library(task):
    initial, edges = as_the_library_reads(write_machine(task, "txt"))
    pairs = [(task.initial, initial)]
    for ours, theirs in pairs:
        moves = [step(task, ours, label) for label in LABELS]
        if len({(to, reward) for to, reward, ended in moves if ended and reward}) > 1:
            continue  # The library cannot say this, and `convert` warns of it.
        for label, (to, reward, ended) in zip(LABELS, moves, strict=True):
            reached, paid = library_step(edges[theirs], label)
            assert (paid, reached == -1) == (reward, ended)
            if not ended and (to, reached) not in pairs:
                pairs.append((to, reached))


@given(guards)
def test_any_guard_is_written_without_parentheses(text):
    _, edges = as_the_library_reads(write_machine(machine(("u", text, "v", 1)), "txt"))
    assert [library_step(edges[0], x)[1] for x in LABELS] == [evaluate(text, x) for x in LABELS]


def test_txt_stays_short_with_thirty_propositions_or_is_refused():
    pairs = [(f"p{at}", f"q{at}") for at in range(15)]
    task = machine(("u", " | ".join(f"{p} & {q}" for p, q in pairs), "v", 1))
    text = write_machine(task, "txt")
    assert len(text) < 400
    assert distinguish(task, read(text)) is None
    with pytest.raises(LimitError, match="KIBITZ_MAX_GUARD_TERMS"):
        write_machine(machine(("u", " & ".join(f"({p} | {q})" for p, q in pairs), "v", 1)), "txt")


def test_an_unmatched_label_ends_the_task_only_with_a_line_of_terminal_states():
    edges = edge(0, 1, "a", 1) + edge(0, 1, "b", 2) + edge(1, 0, "True")
    word = [["a", "b"], [], ["b"], [], ["c"], ["a"]]
    start = [(0, False), (1, False), (0, False), (2, False), (0, False)]
    assert outputs(read("0\n" + edges), word) == [*start, (0, False), (1, False)]
    for terminal in ("[]", "[7, 8] # terminal"):
        assert outputs(read(f"0\n{terminal}\n{edges}"), word) == [*start, (0, True), (0, True)]


def test_awkward_state_names_survive_and_graphviz_reads_them():
    edges = [(u, "a", v) for u, v in zip(AWKWARD, [*AWKWARD[1:], AWKWARD[0]], strict=True)]
    advice = dfa(*edges, accepting=AWKWARD[:2], baseline=-0.5)
    text = write_machine(advice, "dot")
    assert read(text) == read(write_machine(advice, "json")) == advice
    assert AGraph(string=text).number_of_nodes() == len(AWKWARD) + 1


def test_dot_as_people_write_it():
    text = """
    /* A door. */ strict DiGraph "door" {
        node [shape = doublecircle]; open;  // accepting
        node [shape=circle]
        subgraph cluster { node [shape=point] init }
        init -> shut:w
        shut -> open [label=<key &amp; ~alarm>] [color=red]
        {open shut} -> broken [label="axe, ram"]
    }"""
    edges = [
        ("shut", "key & !alarm", "open"),
        *((u, "axe | ram", "broken") for u in ("open", "shut")),
    ]
    assert read(text) == dfa(*edges, accepting=["open"])


def test_yaml_and_results_hold_machines_too():
    expected = machine(("0", "on", "no", 1), ("no", "true", "0", 0))
    text = """
    propositions: [on]
    initial: 0
    transitions:
      - {from: 0, when: on, to: no, reward: 1}
      - {from: no, when: true, to: 0}
    """
    assert read(text, "m.yaml") == expected
    assert read(json.dumps({"machine": expected.model_dump(), "warnings": []})) == expected


REFUSED = {
    "line 3: the reward exit": "0\n[]\n(0,0,'a',exit(1))",
    "line 2: 'exit' is not a number": "0\n" + edge(0, 0, "a", "exit"),
    "line 1: expected the initial state": "# nothing",
    "line 2: expected an edge": "0\n(0,1,'a')",
    "line 4: the guard 'a&' ends too soon": "0\n[1]\n\n" + edge(0, 1, "a&"),
    "line 2: this is not a DOT digraph": "digraph {\n a -> }",
    "0 arrows mark the initial state": "digraph { a -> b [label=x] }",
    "line 1, edge a -> b: it has no label": "digraph { __start -> a -> b }",
    "edge a -> b: 'ok' is not a number": 'digraph { __start -> a; a -> b [label="x/ok"] }',
    "node a has an output": 'digraph { __start -> a; a [shape=record, label="a|1"] }',
    "'initial' is given twice": '{"initial": "u", "initial": "v"}',
    "line 1, column 13: this is not valid JSON": '{"initial": u}',
    "expected one machine": "[]",
    "not a machine in JSON, DOT": "hello",
    "the file is empty": "",
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(fault):
    with pytest.raises(InputError, match=fault):
        read(REFUSED[fault])


def test_the_public_files(public_files):
    refused = {"mujoco_t1.txt": "line 3", "OpenSSL_1.0.2_server_regular.dot": "edge s6 -> s4"}
    loaded = {}
    for path in [*public_files.glob("*/*_t*.txt"), *public_files.glob("dot/*.dot")]:
        if path.name in refused:
            with pytest.raises(InputError, match=refused[path.name]):
                load_machine(path)
            continue
        loaded[path.parent.name, path.stem] = each = load_machine(path)
        for form in ("json", "dot") if isinstance(each, DFA) else ("json", "dot", "txt"):
            assert distinguish(each, read(write_machine(each, form))) is None
    assert len(loaded) == 13
    assert outputs(loaded["reward_machines", "office_t3"], "fen")[2:] == [(0, False), (0, True)]
    assert loaded["advisorl", "taxi_t1"].run(["z", "e"]) == [("3", 0), ("2", 0)]
    assert [paid for _, paid in loaded["dot", "Angluin_Mealy"].run("aabb")] == [0, 1, 0, 1]
    assert [loaded["dot", "tomita_3"].accepts(word) for word in ("100", "101")] == [True, False]


def test_advice_files_in_every_shape(tmp_path):
    one, other = dfa(("h", "a", "g"), accepting=["g"]), dfa(("h", "b", "g"), accepting=["g"])
    sets = {"partial": {"ego": one.model_dump()}, "full": {"ego": other.model_dump()}}
    (tmp_path / "se:ts.json").write_text(json.dumps(sets))
    (tmp_path / "list.json").write_text(json.dumps([one.model_dump(), other.model_dump()]))
    (tmp_path / "one.dot").write_text(write_machine(one, "dot"))
    (tmp_path / "one.txt").write_text(write_machine(one, "txt"))
    assert load_dfas(tmp_path / "list.json") == [one, other]
    assert load_dfas(tmp_path / "se:ts.json:full:ego") == [other]
    assert distinguish(load_dfas(tmp_path / "one.txt")[0], one) is None
    assert load_players_dfas(tmp_path / "one.dot", ["ego"]) == {"ego": one}
    assert load_players_dfas(tmp_path / "se:ts.json:partial", ["ego", "rival"]) == {"ego": one}
    with pytest.raises(InputError, match=r"\(partial, full\); choose one, as in .*json:partial"):
        load_players_dfas(tmp_path / "se:ts.json", ["ego", "rival"])
    with pytest.raises(InputError, match="no 'half'; it has partial, full"):
        load_dfas(tmp_path / "se:ts.json:half")
    with pytest.raises(InputError, match="whose advice"):
        load_players_dfas(tmp_path / "one.dot", ["ego", "rival"])
