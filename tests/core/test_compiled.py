import os
import subprocess
import sys

INNER = """
from kibitz.core.compiled import hot_kernel

@hot_kernel
def inner(x):
    return x + {}
"""
MIDDLE = """
from inner import inner
from kibitz.core.compiled import inlined_kernel

@inlined_kernel
def middle(x):
    return inner(x)
"""
OUTER = """
from kibitz.core.compiled import kernel
from middle import middle
from settings import SCALE

@kernel
def outer(x):
    return SCALE * middle(x)
"""


def test_a_kernel_is_cached_until_anything_that_it_calls_or_imports_changes(tmp_path):
    def value_and_cache_hits(addend, scale):
        (tmp_path / "inner.py").write_text(INNER.format(addend))
        (tmp_path / "settings.py").write_text(f"SCALE = {scale}")
        script = "from outer import outer; print(outer(1), sum(outer.stats.cache_hits.values()))"
        printed = subprocess.check_output(
            [sys.executable, "-B", "-c", script],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
        )
        return tuple(map(int, printed.split()))

    (tmp_path / "middle.py").write_text(MIDDLE)
    (tmp_path / "outer.py").write_text(OUTER)
    assert value_and_cache_hits(addend=1, scale=10) == (20, 0)
    assert value_and_cache_hits(addend=1, scale=10) == (20, 1)
    assert value_and_cache_hits(addend=2, scale=10) == (30, 0)
    assert value_and_cache_hits(addend=2, scale=20) == (60, 0)
