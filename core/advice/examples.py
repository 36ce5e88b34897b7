"""The bundled worked examples."""

import tomllib
from functools import cache
from importlib.resources import files

from kibitz.core.advice.options import Example


@cache
def bundled_examples() -> list[Example]:
    bundle = tomllib.loads(files("kibitz.prompts").joinpath("examples.toml").read_text("utf-8"))
    return [*map(Example.model_validate, bundle["examples"])]
