"""Opt-in: set KIBITZ_TEST_LLM_BASE_URL and KIBITZ_TEST_LLM_MODEL. Any model will do."""

import os

import pytest

from tests.advice.cases import advised, labels

pytestmark = pytest.mark.skipif(
    "KIBITZ_TEST_LLM_MODEL" not in os.environ, reason="KIBITZ_TEST_LLM_MODEL is not set"
)


@pytest.mark.parametrize("form", ["stages", "dfa"])
def test_a_real_model_is_asked_recorded_and_replayed(form, monkeypatch):
    for name in ("BASE_URL", "MODEL", "API_KEY"):
        monkeypatch.setenv(f"KIBITZ_LLM_{name}", os.environ.get(f"KIBITZ_TEST_LLM_{name}", ""))
    monkeypatch.setenv("KIBITZ_LLM_MAX_TOKENS", "300")
    llm = {"form": form, "budget": 2, "temperature": 0}
    result = advised("key door$", **llm)
    assert 1 <= result.queries_used == len(result.transcript) <= 2
    assert all(each.reply and each.completion_tokens for each in result.transcript)
    assert result.dfa is None or result.dfa.accepts(labels("key door"))
    assert advised("key door$", **llm, replay=result.transcript) == result
