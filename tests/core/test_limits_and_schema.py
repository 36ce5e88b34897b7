import pytest
from pydantic import ValidationError

from kibitz.core.errors import InputError, LimitError
from kibitz.core.limits import Limit
from kibitz.core.schema import Notice, Payoff, Schema, explain

WIDGETS = Limit("widgets", "KIBITZ_MAX_WIDGETS", 1000)


def test_a_limit_names_the_setting_that_moves_it(monkeypatch):
    WIDGETS.check(1000)
    with pytest.raises(LimitError, match=r"1,001 widgets .* 1,000 \(KIBITZ_MAX_WIDGETS\)"):
        WIDGETS.check(1001)
    monkeypatch.setenv("KIBITZ_MAX_WIDGETS", "2000")
    assert WIDGETS.value == 2000
    monkeypatch.setenv("KIBITZ_MAX_WIDGETS", "many")
    with pytest.raises(InputError, match="KIBITZ_MAX_WIDGETS must be a whole number"):
        WIDGETS.check(1)


class Report(Schema):
    notices: list[Notice]


def explanation(notices):
    with pytest.raises(ValidationError) as caught:
        Report(notices=notices)
    return explain(caught.value.errors())


def test_problems_are_explained_by_place_without_echoing_the_input():
    assert explanation([{"code": "c", "mesage": "private"}]) == (
        "notices[0].message: Field required; notices[0].mesage: unknown field"
    )
    assert explanation([{"code": "c"}] * 8).endswith("[4].message: Field required; and 3 more")


class Options(Schema):
    seed: int = 3
    limit: int | None = 5
    reward: Payoff = 0.0


def test_null_is_the_default_unless_the_field_may_be_none():
    assert Options(seed=None, limit=None) == Options(seed=3, limit=None)
    with pytest.raises(ValidationError, match="Extra inputs"):
        Options(sead=None)


def test_a_wide_bound_is_written_short():
    with pytest.raises(ValidationError) as caught:
        Options(reward=1e305)
    assert explain(caught.value.errors()).endswith("less than or equal to 1e+301")
