"""The one way that kibitz compiles a function, with a disk cache that never goes stale."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile a function that may allocate arrays."""
    return _compile(function, _nrt=True, nogil=True)


def hot_kernel(function: Function) -> Function:
    """Compile a function that neither allocates nor returns an array.

    It counts no references, which would otherwise cost two atomic operations for every array in
    every call.
    """
    return _compile(function, _nrt=False, nogil=True)


def inlined_kernel(function: Function) -> Function:
    """Compile a function into its callers, so that they can hand it kernels and still be cached."""
    return _compile(function, nogil=True, inline="always")


def python_calling_kernel(function: Function) -> Function:
    """Compile a function with a `numba.objmode` block, which needs the interpreter's lock."""
    return _compile(function, _nrt=True)


def two_way_kernel(function: Function) -> Function:
    """Leave a function as Python, for exact arithmetic, and compile it where a kernel calls it."""
    shared = numba.extending.register_jitable(error_model="numpy")(function)
    shared.stamp = _stamp(function)
    return cast(Function, shared)


def _compile(function: Function, **options: object) -> Function:
    # numba watches only a kernel's own file, but names its cache after the qualified name.
    stamp = _stamp(function)
    function.__qualname__ += f"_{stamp}"
    compiled = numba.njit(cache=True, error_model="numpy", **options)(function)
    compiled.stamp = stamp
    return cast(Function, compiled)


def _stamp(function: Callable[..., Any]) -> str:
    """Digest the function's file and what that imports by name: kernels, tuple types, numbers."""
    digest = hashlib.sha256(Path(function.__code__.co_filename).read_bytes())
    for name, value in function.__globals__.items():
        if isinstance(value, int | float | np.number):
            digest.update(f"{name}={value}".encode())
        elif isinstance(value, type) and issubclass(value, tuple):
            digest.update(f"{name}={getattr(value, '_fields', ())}".encode())
        elif (
            callable(value) and hasattr(value, "stamp") and value.__module__ != function.__module__
        ):
            digest.update(value.stamp.encode())
    return digest.hexdigest()[:10]
