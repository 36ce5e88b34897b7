import pytest
import yaml

from kibitz.core.errors import InputError, LimitError
from kibitz.core.games.files import load_game

GAME = """\
name: 2024
gamma: 9e-1
episode_length: 20
blocking: yes
map: |
  #  K  .
  e  #  DK
  r  .  r
propositions:
  on: {meaning: no, player: no, at: K}
  off: {player: no, at: [[2, 1]]}
players:
  - &first
    name: no
    start: e
    task:
  - <<: *first
    name: rival
    start: r D
"""


@pytest.fixture
def load(tmp_path):
    def load(text, name="game.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
        return load_game(tmp_path / name)

    return load


def test_a_map_gives_the_size_the_walls_and_the_cells_and_text_stays_text(load):
    game = load(GAME)
    assert (game.name, game.gamma, game.blocking) == ("2024", 0.9, True)
    assert (game.size, set(game.walls)) == ((3, 3), {(0, 2), (1, 1)})
    assert game.meanings == {"on": "no", "off": ""}
    assert game.propositions["on"].at == ((1, 2), (2, 1))
    assert [(player.name, player.start, player.task) for player in game.players] == [
        ("no", ((0, 1),), None),
        ("rival", ((0, 0), (2, 0), (2, 1)), None),
    ]


def test_a_map_may_be_a_list_of_rows_with_no_blanks():
    fields = {"name": "g", "gamma": 0.5, "episode_length": 5, "map": ["#..", "..s"]}
    game = load_game(fields | {"players": [{"name": "p", "start": "s"}]})
    assert (game.size, game.walls, game.players[0].start) == ((3, 2), ((0, 1),), ((2, 0),))


@pytest.mark.parametrize("name", ["factory", "big-match"])
def test_a_bundled_game_reads_the_same_from_json_and_yaml(load, name):
    game = load_game(name)
    assert load(game.model_dump_json(), "game.json") == game
    assert load(yaml.safe_dump(game.model_dump(mode="json")), "game.YML") == game


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("start: e", "start: x", r"players\[0\].start: no cell is marked 'x'; the marks are D K"),
        ("e  #  DK", "e  #", "map: row 2 has 2 cells, but the first has 3"),
        ("start: e", "start: [[1, 1]]", "is in a wall"),
        ("blocking", "size", "size: the map gives this already"),
        ("blocking", "blockng", "blockng: unknown field"),
        ("blocking", "gamma", "line 4: 'gamma' is given twice"),
        ("meaning: no", "meaning: !key & door", "line 10: .* put quotes round"),
        ("task:", "task: !key", "line 16: YAML reads !key as a tag"),
        ("task:", "task: !!python/object/apply:exit []", "as a tag"),
        ("task:", "task: *first", r"line 16: \*first names no finished value"),
        ("    start: e", "\tstart: e", "line 15: this is not valid YAML"),
        ("task:", "task: " + "[" * 2000 + "]" * 2000, "nest"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_game_is_refused_with_the_place_and_the_cause(load, old, new, fault):
    with pytest.raises(InputError, match=rf"game\.yaml: .*{fault}"):
        load(GAME.replace(old, new))


def test_aliases_that_multiply_are_refused(load):
    levels = [f"l{at}: &l{at} [{', '.join([f'*l{at - 1}'] * 9)}]" for at in range(1, 30)]
    with pytest.raises(LimitError, match="YAML aliases"):
        load("\n".join(["l0: &l0 x", *levels]))


def test_an_unknown_name_lists_the_bundled_games():
    with pytest.raises(InputError, match=r"no such file or bundled game; those are .*factory"):
        load_game("factroy")
