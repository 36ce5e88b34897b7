"""Error messages quote users' input, which may be of any length and hold any character."""

_LONGEST = 2_000


def presentable(message: str) -> str:
    """Short enough to read, and safe for JSON and for both databases."""
    if len(message) > _LONGEST:
        # The place comes first and the cause last.
        message = f"{message[: _LONGEST // 2]} ... {message[-_LONGEST // 2 :]}"
    return message.replace("\0", r"\0").encode(errors="backslashreplace").decode()
