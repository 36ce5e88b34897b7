import json
import tracemalloc

import pytest
from hypothesis import given

from kibitz.core.automata.formats.trace_files import load_traces, read_traces
from kibitz.core.automata.traces import Trace, TraceSet
from kibitz.core.errors import InputError, LimitError
from tests.automata.strategies import NAMES, trace_lists

EXPECTED = [
    Trace(labels=[["key"], [], ["door", "key"]], rewards=[0, None, 1.5], terminal=True),
    Trace(labels=[["door"], []], rewards=[-0.25, 0], terminal=False),
]
TABLE = """\
episode,step,label,reward,terminated,truncated
1,0,key,0,false,false
1,1,,,false,false
1,2,door key,1.5,true,false
2,0,door,-0.25,false,false
2,1,,0,false,true
"""
HEADER, *ROWS = TABLE.splitlines()
LINES = [trace.model_dump_json() for trace in EXPECTED]
SEMICOLONS = TABLE.replace(",", ";").replace(".", ",")


def read(text, name="log"):
    return list(read_traces(text.encode(), name))


def lines(*rows):
    return "\n".join(rows) + "\n"


SAME = {
    "clean": TABLE,
    "byte-order mark and Windows line ends": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "old Mac line ends": TABLE.replace("\n", "\r"),
    "semicolons and decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": lines(
        *(f'"{row}"'.replace(";", '","') for row in SEMICOLONS.splitlines())
    ),
    "blanks": TABLE.replace(",", " , "),
    "letter case": lines(HEADER.title(), *ROWS).replace("false", "FALSE").replace("true", "True"),
    "German Excel": SEMICOLONS.replace("false", "FALSCH").replace("true", "WAHR"),
    "title": lines("Reward log, episode 1 and 2", ",,,,,", "") + TABLE,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": lines(HEADER, "", *ROWS[:2], "  ", ",,,,,", *ROWS[2:], ",,", ""),
    "trailing separators": TABLE.replace("\n", ",\n"),
    "index and notes": lines(f",{HEADER},note", *(f'7,{row},"a,\nb"' for row in ROWS)),
    "interleaved and out of order": lines(HEADER, *(ROWS[at] for at in (2, 4, 0, 3, 1))),
    "no episode column": lines(*(row.partition(",")[2] for row in TABLE.splitlines())),
    "labels as Python lists": TABLE.replace("door key", "\"['door', 'key']\""),
    "typographic minus, exponent, NaN": TABLE.replace("-0.25", "\u22122.5E-01").replace(
        ",,,", ",,NaN,"
    ),
    "one column a proposition": lines(
        "episode,key,door,reward,terminated,time,agent",
        *("a,1,0,0,0,0.0,bot", "a,0,,,0,0.2,bot", "a,1.0,TRUE,1.5,1,0.4,bot"),
        *("b,0,1,-0.25,0,0.0,bot", "b,0,0,0,0,0.2,bot"),
    ),
    "JSON": json.dumps([trace.model_dump() for trace in EXPECTED], indent=2),
    "JSON with NaN": f"\ufeff[{','.join(LINES)}]".replace("null", "NaN"),
    "a request's body": f'{{"traces": [{",".join(LINES)}]}}',
    "JSON Lines": lines("", LINES[0], " ", LINES[1]),
}


@pytest.mark.parametrize("form", SAME)
def test_a_log_reads_the_same_however_it_was_saved(form):
    assert read(SAME[form]) == EXPECTED


@given(trace_lists)
def test_random_traces_survive_each_form(traces):
    assert read(json.dumps([trace.model_dump() for trace in traces])) == traces
    traces = [trace for trace in traces if trace.labels]
    long, wide = ["label,episode,reward,terminated"], ["a,b,c,episode,reward,terminated"]
    for number, trace in enumerate(traces):
        endings = [False] * (len(trace.labels) - 1) + [trace.terminal]
        for label, reward, ending in zip(trace.labels, trace.rewards, endings, strict=True):
            rest = f",{number},{reward},{'' if ending is None else ending}"
            long.append(" ".join(label) + rest)
            wide.append(",".join(str(int(name in label)) for name in NAMES) + rest)
    if traces:
        assert read(lines(*long)) == read(lines(*wide)) == traces


def test_done_marks_the_last_step_but_not_an_ending():
    assert read("episode,key,reward,done\n1,1,0,0\n1,0,1,1\n") == [
        Trace(labels=[["key"], []], rewards=[0, 1], terminal=None)
    ]


def test_an_accent_is_the_same_composed_or_not():
    for text in ("episode,label,reward\n1,cle\u0301,0", '{"labels":[["cle\u0301"]],"rewards":[0]}'):
        assert read(text)[0].labels == [("cl\u00e9",)]


def test_steps_are_ordered_as_numbers():
    rows = [f"1,{step},,{step}" for step in sorted(range(0, 60, 5), key=str)]
    assert read(lines("episode,step,label,reward", *rows))[0].rewards == list(range(0, 60, 5))


@pytest.mark.parametrize(
    ("delimiter", "cells", "rewards"),
    [
        (";", ["1,250"], [1.25]),
        ("\t", ["1,250", "0,5"], [1.25, 0.5]),
        (",", ["1.250"], [1.25]),
        (";", ["1.250", "0.5"], [1.25, 0.5]),
        ("\t", ["1,250"], None),
        (";", ["1.250", "0,5"], None),
        (";", ["1,250", "0.5"], None),
    ],
)
def test_a_mark_before_three_digits_is_decimal_only_if_the_table_shows_it(
    delimiter, cells, rewards
):
    text = lines("episode|label|reward", *(f"1||{cell}" for cell in cells)).replace("|", delimiter)
    if rewards:
        assert read(text)[0].rewards == rewards
    else:
        with pytest.raises(InputError, match=r"may mean 1250 or 1\.25"):
            read(text)


REFUSED = {
    "log: the file is empty": " \n",
    "no rows below the header": HEADER,
    "found no header": "just some words\n",
    "no 'reward' column; the columns are episode, step, label, gain": TABLE.replace(
        "reward", "gain"
    ),
    "no 'label' column": "episode,reward,note\n1,0,hello\n",
    "two columns named 'reward'": "episode,label,reward,Reward\n1,a,0,1\n",
    "row 4, column 'reward': '#DIV/0!' is not a number": TABLE.replace("1.5", "#DIV/0!"),
    "row 7, column 'reward': 'inf' is not a finite": "t\n\n\n" + TABLE.replace("1.5", "inf"),
    "row 4 has 7 cells, but the header has 6": TABLE.replace("1.5", "1,5"),
    "row 6 has 3 cells": TABLE[:-14],
    "row 4, column 'terminated': 'maybe' is not 0, 1": TABLE.replace("1.5,true", "1.5,maybe"),
    "row 3, column 'episode': it is empty": TABLE.replace("1,1,,", ",1,,"),
    "'Total' looks like a summary": "episode,label,reward\n1,a,1\nTotal,,1\n",
    "row 5, column 'label': 'do-or' cannot name": TABLE.replace(",door,", ",do-or,"),
    "'Door' and 'door' differ only in letter case": TABLE.replace(",door,", ",Door,"),
    "row 3, propositions: '2' under 'key' is not 0 or 1": "episode,key,reward\n1,1,0\n1,2,0\n",
    "row 1: 'has key' cannot name": "episode,has key,reward\n1,1,0\n",
    "row 3: step 2 follows step 0, so steps are missing": lines(HEADER, *ROWS[:1], *ROWS[2:]),
    r"row 7: step 0 follows step 0 \(row 2\)": TABLE + ROWS[0],
    "row 7: episode 1 goes on after row 4 ended it": TABLE + "1,3,key,0,false,false",
    "row 2: a quote is left open": 'episode,reward,label\n1,0,"key\n1,0,door\n1,1,key\n',
    r"trace 1 \(line 2\): there are 2 labels but 1": lines(*LINES).replace("-0.25,", ""),
    "line 2, column 11: this is not valid JSON": lines(LINES[0], '{"labels":oops}'),
    "never closed": f"[{LINES[0]},",
    "nested too deeply": '{"labels":' + "[" * 100_000,
    "promises 3 words, but 1 follow": "3 2\n1 1 0\n",
    "line 3: expected a mark": "2 2\n1 1 0\n0 3 1 1\n",
}


@pytest.mark.parametrize("fault", REFUSED)
def test_a_faulty_file_is_refused_with_the_place_and_the_cause(fault):
    with pytest.raises(InputError, match=fault):
        read(REFUSED[fault])


def test_other_encodings_missing_files_and_too_many_labels_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"log\.csv: this is not UTF-8"):
        read_traces(TABLE.encode("utf-16"), "log.csv")
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        load_traces(tmp_path / "gone.csv")
    monkeypatch.setenv("KIBITZ_MAX_DISTINCT_LABELS", "100")
    with pytest.raises(LimitError, match="distinct labels"):
        read(lines("episode,label,reward", *(f"1,p{at},0" for at in range(2000))))


def test_abbadingo_marks_only_whole_words():
    assert read("4 2\r\n1 2 0 1 \r\n0 1 1\r\n\r\n-1 1 0\r\n1 0\r\n") == [
        Trace(labels=[["0"], ["1"]], rewards=[None, 1]),
        Trace(labels=[["1"]], rewards=[0]),
        Trace(labels=[["0"]], rewards=[None]),
        Trace(labels=[], rewards=[]),
    ]


def test_the_public_abbadingo_files_are_read_whole(public_files):
    for size in (4, 8, 10, 12):
        traces = load_traces(public_files / "abbadingo" / f"res{size}-1.txt")
        assert (len(traces), traces.propositions) == (50 * size, ("0", "1"))
        assert {trace.rewards[-1] for trace in traces} == {0, 1}


@pytest.mark.parametrize("form", ["table", "json"])
def test_memory_stays_under_a_hundred_bytes_a_step(form):
    steps = 40_000
    rows = (f"{at // 100},{at % 100},key,0,0,0" for at in range(steps))
    trace = {"labels": [["key"]] * 100, "rewards": [0.0] * 100}
    text = lines(HEADER, *rows) if form == "table" else json.dumps([trace] * (steps // 100))
    data = text.encode()
    TraceSet.of([Trace(**trace)])
    tracemalloc.start()
    try:
        assert len(read_traces(data).letters) == steps
        assert tracemalloc.get_traced_memory()[1] < 100 * steps
    finally:
        tracemalloc.stop()
