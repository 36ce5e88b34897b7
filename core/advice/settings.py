"""The backends that the operator has configured, from the environment and a TOML file."""

import os
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator, model_validator

from kibitz.core.errors import InputError
from kibitz.core.schema import Schema, explain, explain_variables

MOCK = "mock"
FROM_ENVIRONMENT = "default"
_VARIABLES = ("base_url", "model", "api_key", "timeout", "max_tokens", "temperature")

Temperature = Annotated[float, Field(ge=0, le=2)]


class BackendSettings(Schema, str_strip_whitespace=True):
    """One model on a server that speaks OpenAI's chat API."""

    model: str = Field(min_length=1)
    base_url: str = "https://api.openai.com/v1"
    api_key: SecretStr | None = None
    api_key_env: str | None = None
    timeout: float = Field(600, gt=0, le=86_400)  # seconds, for one whole request
    max_tokens: int = Field(8192, gt=0)
    temperature: Temperature | None = None  # where a request sets none
    json_schema: bool = True
    extra_body: dict[str, Any] = Field(default_factory=dict)

    @field_validator("base_url")
    @classmethod
    def _is_a_plain_address(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise InputError("should look like http://127.0.0.1:11434/v1")
        if parts.username or parts.password or parts.query:
            raise InputError("takes no password and no query; give the key as api_key")
        return url.rstrip("/").removesuffix("/chat/completions")

    def key(self) -> str:
        """The key, or nothing for a server that needs none."""
        key = self.api_key.get_secret_value().strip() if self.api_key else ""
        if self.api_key_env and not (key := os.environ.get(self.api_key_env, "").strip()):
            raise InputError("the variable that api_key_env names is not set")
        if not re.fullmatch(r"[!-~]*", key):
            raise InputError("the API key has a blank or a character outside ASCII in it")
        return key


class Backends(Schema):
    default: str = MOCK
    backends: dict[str, BackendSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if MOCK in self.backends:
            raise InputError(f"backends.{MOCK}: that name is taken by the built-in mock")
        self.resolve(self.default)
        return self

    def resolve(self, name: str | None) -> str:
        """The backend that a request means by `name`."""
        if name is not None and name not in (known := [*self.backends, MOCK]):
            raise InputError(f"unknown backend {name[:80]!r}; the backends are {', '.join(known)}")
        return name or self.default


def configured_backends() -> Backends:
    """The file's backends, and the environment's, which is the default when it is there."""
    listed = _from_file(Path(path)) if (path := os.environ.get("KIBITZ_LLM_CONFIG")) else Backends()
    values = {field: os.environ.get(f"KIBITZ_LLM_{field.upper()}", "") for field in _VARIABLES}
    if not values["model"].strip():
        return listed
    try:
        own = BackendSettings.model_validate({key: text for key, text in values.items() if text})
    except ValidationError as error:
        raise InputError(explain_variables("KIBITZ_LLM_", error.errors())) from None
    return Backends(default=FROM_ENVIRONMENT, backends=listed.backends | {FROM_ENVIRONMENT: own})


def _from_file(path: Path) -> Backends:
    try:
        document = tomllib.loads(path.expanduser().read_text("utf-8-sig"))
        if isinstance(tables := document.get("backends"), dict) and tables:
            document.setdefault("default", next(iter(tables)))
        listed = Backends.model_validate(document)
        if not listed.backends:
            raise InputError("has no [backends.NAME] table")
        return listed
    except ValidationError as error:
        raise InputError(f"{path} (KIBITZ_LLM_CONFIG): {explain(error.errors())}") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} (KIBITZ_LLM_CONFIG): {error}") from None
