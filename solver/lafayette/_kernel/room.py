"""Address space, which `ulimit -v` caps. This loads without NumPy.

LLVM aborts when it runs out, and OpenBLAS, which Numba loads, tries again for ever. So we look
before they do.
"""

import mmap
import os

from lafayette._errors import InputError

# In MiB, as measured on Linux, with a margin. OpenBLAS takes a buffer for each of its threads.
_THREADS = os.environ.get("OPENBLAS_NUM_THREADS", "")
TO_LOAD = 350 + 45 * (int(_THREADS) if _THREADS.isdigit() else min(os.cpu_count() or 1, 64))
TO_COMPILE = 200


def has_room(mebibytes: int) -> bool:
    try:
        mmap.mmap(-1, mebibytes << 20).close()
    except OSError:
        return False
    return True


def require_room(mebibytes: int, purpose: str) -> None:
    if not has_room(mebibytes):
        raise InputError(
            f"memory: {purpose} takes {mebibytes} MiB, and this process has less left; "
            f"raise its limit (ulimit -v)"
        )
