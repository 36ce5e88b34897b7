"""The operator's settings, from `KIBITZ_` environment variables."""

from pathlib import Path
from typing import Literal

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings

from kibitz.core.errors import InputError
from kibitz.core.schema import explain_variables


def _default_database() -> SecretStr:
    return SecretStr(f"sqlite:///{user_data_path('kibitz') / 'kibitz.db'}")


def _cores() -> int:
    from loky import cpu_count  # Unlike os.cpu_count, it heeds a container's quota.

    return int(cpu_count())


class Settings(BaseSettings, env_prefix="KIBITZ_", env_ignore_empty=True):
    database_url: SecretStr = Field(default_factory=_default_database)
    token: SecretStr | None = None
    token_file: Path | None = None  # read when there is no `token`
    slots: int = Field(default_factory=_cores, ge=1)  # runs that each worker trains at once
    lease_seconds: float = Field(10, ge=1)  # a worker that is silent for this long is dead
    heartbeat_file: Path | None = None  # touched at each heartbeat, for a container's health check
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    def operator_token(self) -> str | None:
        if self.token:
            token = self.token.get_secret_value()
        elif self.token_file:
            try:
                token = self.token_file.read_text()
            except OSError as error:
                raise InputError(f"KIBITZ_TOKEN_FILE: {error}") from None
        else:
            return None
        if not token.strip():
            raise InputError("the token is blank (KIBITZ_TOKEN or KIBITZ_TOKEN_FILE)")
        return token.strip()


def read_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise InputError(explain_variables("KIBITZ_", error.errors())) from None
