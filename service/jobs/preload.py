"""Imported by the fork server: what it does once, no child has to do again."""

import gc
import signal


def _preload() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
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
    gc.enable()


_preload()
