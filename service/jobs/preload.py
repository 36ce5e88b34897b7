"""Imported by the fork server: what it does once, no child has to do again."""

import gc
import signal

signal.signal(signal.SIGINT, signal.SIG_IGN)


def _preload() -> None:
    from numba.core.registry import cpu_target

    from kibitz.core.work.context import versions
    from kibitz.service.cli import main  # noqa: F401  (each child imports the main script again)
    from kibitz.service.jobs import answers, execution  # noqa: F401
    from kibitz.service.jobs.kinds import KINDS

    cpu_target.target_context.refresh()  # most of the cost of loading a first kernel
    for kind in KINDS.values():
        kind.request.model_rebuild()
        kind.result.model_rebuild()
    versions()
    gc.freeze()  # so that the children go on sharing these pages


_preload()
