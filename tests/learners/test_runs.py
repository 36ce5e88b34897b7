import json

import pytest
from pydantic import ValidationError

from kibitz.core.automata.comparison import distinguish
from kibitz.core.games.catalogue import load_advice, load_game
from kibitz.core.games.policy import Policy
from kibitz.core.work.certificate import certify
from kibitz.core.work.context import Context
from kibitz.core.work.run import RunRequest, train

FACTORY = load_game("factory")
ADVICE = load_advice("factory")


def run(context=Context(), **fields):
    return train(RunRequest(**{"game": "factory", "algorithm": "stochq-rm"} | fields), context)


def outcome(result):
    """Everything but the timings."""
    fields = result.model_dump(exclude={"seconds", "training_seconds"})
    for player in fields["players"].values():
        player["transcript"] = [exchange["reply"] for exchange in player["transcript"]]
    return fields, result.policy.document()


def chain(*names, marks="terminal"):
    """A machine that pays for the names in order, or a DFA that accepts them."""
    edges = [{"from": f"s{at}", "when": name, "to": f"s{at + 1}"} for at, name in enumerate(names)]
    if marks == "terminal":
        edges[-1]["reward"] = 1
    fields = {"propositions": sorted(set(names)), "initial": "s0", "transitions": edges}
    return fields | {marks: [f"s{len(names)}"]}


def corridor(length=5, **player):
    """One player starts at the left, fetches a key at the right, and goes back to the door."""
    places = {"key": length - 1, "door": 0}
    return {
        "kind": "grid",
        "name": "corridor",
        "gamma": 0.9,
        "episode_length": 50,
        "size": [length, 1],
        "propositions": {name: {"player": "solo", "at": [[x, 0]]} for name, x in places.items()},
        "players": [{"name": "solo", "start": [[0, 0]], "machine": chain("key", "door")} | player],
    }


@pytest.mark.parametrize("advice", ["partial", "wrong", "none"])
def test_stochq_rm_learns_the_factory_whatever_the_advice(advice):
    result = run(advice=ADVICE.get(advice, advice), episodes=60_000, check_every=60_000, seed=7)
    assert result.nash_gap <= 0.02
    assert min(result.values.values()) > 0.45
    for name, player in result.players.items():
        assert player.equivalent
        assert len(player.machine.states) == 4
        assert player.refuted_advice == ([ADVICE["wrong"][name]] if advice == "wrong" else [])
        assert player.advice == (ADVICE["partial"][name] if advice == "partial" else None)


def test_one_player_finds_the_shortest_way():
    result = run(game=corridor(), episodes=2000)
    assert result.values == {"solo": pytest.approx(0.9**7)}
    assert result.players["solo"].equivalent
    assert (result.episodes, result.backend) == (2000, None)


def test_step_rewards_count_in_values_but_not_in_the_machine():
    result = run(game=corridor(step_reward=-0.01), episodes=2000)
    assert result.values == {"solo": pytest.approx(0.9**7 - 0.01 * (1 - 0.9**8) / 0.1)}
    assert {edge.reward for edge in result.players["solo"].machine.transitions} == {0, 1}


def test_a_mixed_equilibrium_is_learned():
    result = run(game="loaded-scissors", algorithm="nash-q", episodes=2000, check_every=2000)
    assert result.nash_gap < 1e-3
    first, _ = result.policy.probabilities("neutral")
    assert first == pytest.approx([0.368519, 0.298148, 0.333333], abs=1e-3)


def test_memory_is_what_sets_the_q_learners_apart():
    def gap(algorithm, **fields):
        return run(game=corridor(), algorithm=algorithm, episodes=2000, **fields).nash_gap

    assert gap("qrm-sg") == pytest.approx(0, abs=1e-8)
    assert gap("dbqrm", machines={"solo": chain("key", "door")}) == pytest.approx(0, abs=1e-8)
    assert gap("nash-qas") < 0.05  # At most one wasted step.
    assert gap("nash-q") > 0.2


def test_dbqrm_says_where_a_given_machine_is_wrong():
    result = run(game=corridor(), algorithm="dbqrm", machines={"solo": chain("key")}, episodes=10)
    player = result.players["solo"]
    assert (player.equivalent, player.witness) == (False, [[], [], [], ["key"]])


def test_advice_steers_play_until_reward_is_found():
    game = corridor(14) | {"episode_length": 60}

    def first_reward(advice):
        result = run(game=game, advice=advice, episodes=20_000, check_every=20_000)
        return min((c.episode for c in result.players["solo"].counterexamples), default=20_000)

    assert 3 * first_reward({"solo": chain("key", marks="accepting")}) < first_reward("none")


def test_wrong_advice_that_leads_into_a_trap_is_refuted():
    game = corridor(8, start=[[1, 0]], machine=chain("key"))
    game["players"][0]["machine"]["propositions"].append("door")
    game["players"][0]["machine"]["transitions"].append({"from": "s0", "when": "door", "to": "s1"})
    advice = {"solo": chain("door", marks="accepting")}
    result = run(game=game, advice=advice, epsilon=0.1, episodes=5000)
    assert result.values == {"solo": pytest.approx(0.9**5)}
    assert len(result.players["solo"].refuted_advice) == 1


@pytest.mark.parametrize("algorithm", ["stochq-rm", "stochq-plan"])
def test_wrong_advice_that_only_adds_a_stage_is_refuted(algorithm):
    advice = {"solo": chain("door", "key", marks="accepting")}
    game = corridor(9, start=[[4, 0]])
    result = run(game=game, algorithm=algorithm, advice=advice, episodes=20_000, check_every=20_000)
    assert result.values == {"solo": pytest.approx(0.9**11)}
    assert len(result.players["solo"].refuted_advice) == 1


def test_the_llm_is_asked_again_when_refuted_and_never_past_its_budget():
    wrong, right = (chain(*names, marks="accepting") for names in (["key"] * 9, ["key"]))
    replies = [
        json.dumps({k: v for k, v in dfa.items() if k != "propositions"}) for dfa in (wrong, right)
    ]
    game = corridor(task="Fetch the key, then open the door.")
    asked = run(game=game, llm={"replies": replies}, episodes=2000)
    player = asked.players["solo"]
    assert (asked.backend, player.queries_used, len(player.refuted_advice)) == ("mock", 2, 1)
    assert player.advice.accepts([["key"]])
    spent = run(game=game, llm={"replies": replies, "budget": 1}, episodes=2000).players["solo"]
    assert (spent.queries_used, spent.advice) == (1, None)
    assert distinguish(spent.machine, player.machine) is None


def test_the_same_seed_gives_the_same_result():
    first, again, other = (run(advice="llm", episodes=300, seed=seed) for seed in (1, 1, 2))
    assert outcome(first) == outcome(again)
    assert first.steps != other.steps


@pytest.mark.parametrize("fields", [{"advice": "llm"}, {"algorithm": "qrm-sg"}])
def test_a_run_resumes_to_the_same_result(fields):
    saved = []
    keeping = Context(checkpoint=lambda data, progress: saved.append(data))
    run(keeping, episodes=200, check_every=200, **fields)
    whole = outcome(run(episodes=400, check_every=200, **fields))
    for data in (saved[0], saved[-1]):
        assert (
            outcome(run(Context(resume_from=data), episodes=400, check_every=200, **fields))
            == whole
        )


def test_a_run_stops_at_the_gap():
    result = run(game=corridor(9), episodes=10**6, stop_at_gap=0.01)
    assert result.episodes < 20_000
    assert [point.nash_gap <= 0.01 for point in result.curve[-2:]] == [False, True]


def test_the_policy_as_json_earns_the_same_certificate():
    result, model = run(advice="llm", episodes=500, check_every=500), FACTORY.compile()
    again = certify(model, Policy.model_validate(result.policy.document()).table(model))
    assert again.values == pytest.approx(result.values, abs=1e-9)
    assert again.nash_gap == pytest.approx(result.nash_gap, abs=1e-9)


def test_a_run_that_saw_no_reward_says_so():
    result = run(game=corridor(30) | {"episode_length": 5}, episodes=20)
    assert "no_reward_seen" in {warning.code for warning in result.warnings}
    assert result.players["solo"].equivalent is False


@pytest.mark.parametrize("algorithm", ["stochq-plan", "stochq-rm", "nash-q"])
def test_a_run_with_no_task_and_no_reward_says_so(algorithm):
    result = run(game=corridor(machine=None), algorithm=algorithm, episodes=5)
    assert [warning.code for warning in result.warnings] == ["no_reward_seen"]


@pytest.mark.parametrize(
    "fields", [{"algorithm": "qrm-sg"}, {"algorithm": "nash-q", "advice": {}}, {"game": corridor()}]
)
def test_an_llm_that_cannot_advise_is_not_asked_and_the_result_says_so(fields):
    result = run(episodes=1, llm={"replies": ["unused"]}, **fields)
    assert not any(player.queries_used for player in result.players.values())
    assert "option_unused" in {warning.code for warning in result.warnings}


def test_a_task_that_is_over_at_the_start_is_learned():
    machine = {"propositions": [], "initial": "v", "terminal": ["v"], "transitions": []}
    assert run(game=corridor(machine=machine), episodes=5).players["solo"].equivalent


def test_lemma_1_is_reported():
    assert run(game=corridor(), episodes=1).lemma_episode_length == 5 * (3 + 1) ** 2


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"game": "chess"}, "unknown game 'chess'"),
        ({"game": "congestion", "algorithm": "stochq-rm"}, "one or two players"),
        ({"advice": {"nobody": ADVICE["full"]["ego"]}}, "unknown player 'nobody'"),
        ({"advice": {"ego": ADVICE["full"]["rival"]}}, "not a proposition that ego sees"),
        ({"algorithm": "nash-q", "advice": "llm"}, "nash-q learns no machine"),
        ({"algorithm": "dbqrm"}, "dbqrm needs them"),
        ({"game": "big-match", "advice": "llm"}, "no player has both a task"),
        ({"algorithm": "guess", "llm": {}}, "algorithm"),
        ({"game": "chess", "llm": {}}, "unknown game 'chess'"),
        ({"epochs": 3}, "epochs"),
    ],
)
def test_bad_requests_are_refused(fields, message):
    with pytest.raises(ValidationError, match=message):
        RunRequest(**{"game": "factory"} | fields)


@pytest.mark.slow
def test_a_large_policy_that_goes_round_in_circles_is_certified_without_factorising():
    fields = {"episodes": 100_000, "check_every": 100_000, "seed": 2}
    result = run(game="factory-large", algorithm="nash-q", **fields)
    assert result.nash_gap == pytest.approx(0.565905, abs=1e-5)
    assert "chances_are_lower_bounds" in {warning.code for warning in result.warnings}
