"""Failures whose message is written for the user."""


class KibitzError(Exception):
    """Work that cannot be done. Interfaces show the message as it stands, with no traceback."""


class InputError(KibitzError, ValueError):
    """Bad input. The message names the place and the cause."""


class LimitError(InputError):
    """Input past a stated limit. The message names the limit and its setting."""
