"""The base of every document that users send or receive."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Annotated, Any, Generic, TypeVar, cast, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

_MOST_PROBLEMS_SHOWN = 5
_Value = TypeVar("_Value")

Payoff = Annotated[float, Field(ge=-1e301, le=1e301)]
"""A reward, small enough that sums and differences of rewards stay finite."""


class derived(Generic[_Value]):  # noqa: N801 (it is used as a decorator)
    """A `Schema`'s cached property, kept apart from its fields so that no dump or copy sees it."""

    def __init__(self, compute: Callable[[Any], _Value]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> _Value:
        if instance is None:
            return cast(_Value, self)
        try:
            cache: dict[object, _Value] = object.__getattribute__(instance, "_derived")
        except AttributeError:
            object.__setattr__(instance, "_derived", cache := {})
        if self not in cache:
            cache[self] = self.compute(instance)
        return cache[self]


class Schema(BaseModel):
    """Immutable, finite, and strict about unknown fields."""

    __slots__ = ("_derived",)
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        ignored_types=(derived,),
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        # A command pays only for the documents that it uses.
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, given: Any) -> Any:
        """Clients write an unset field as null. It takes its default, unless it may be None."""
        if isinstance(given, dict) and any(value is None for value in given.values()):
            unset = _fields_unset_by_null(cls)
            return {k: v for k, v in given.items() if v is not None or k not in unset}
        return given


@cache
def _fields_unset_by_null(schema: type[Schema]) -> set[str]:
    return {
        name
        for name, field in schema.model_fields.items()
        if not field.is_required() and type(None) not in get_args(field.annotation)
    }


class Notice(Schema):
    """One of a result's `warnings`."""

    code: str
    message: str


def explain(problems: Iterable[Mapping[str, Any]]) -> str:
    """Put pydantic's `errors()` as "place: cause" sentences, leaving out the input itself."""
    sentences = []
    for problem in problems:
        if problem["type"] == "default_factory_not_called":  # An echo of another problem.
            continue
        parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
        place = "".join(parts).lstrip(".")
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "unknown field"
        cause = re.sub(r"\d{30,}$", lambda digits: f"{float(digits[0]):g}", cause)  # a wide bound
        sentences.append(f"{place}: {cause}" if place else cause)
    hidden = len(sentences) - _MOST_PROBLEMS_SHOWN
    more = [f"and {hidden} more"] if hidden > 0 else []
    return "; ".join(sentences[:_MOST_PROBLEMS_SHOWN] + more)


def explain_variables(prefix: str, problems: Iterable[Mapping[str, Any]]) -> str:
    """`explain`, for fields that were read from the environment variables with this prefix."""
    return explain({**each, "loc": [f"{prefix}{each['loc'][0]}".upper()]} for each in problems)
