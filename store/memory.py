"""Allocators keep what was freed, each thread's apart from the others'. This returns it to the system."""

import ctypes
import sys

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # as glibc's `mallopt` numbers them
_KEPT_BYTES = 2_000_000


def keep_little_spare() -> None:
    """For a process of our own. glibc would keep up to 64 MB a thread, out of `malloc_trim`'s reach."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        for threshold in (_TRIM_THRESHOLD, _MMAP_THRESHOLD):
            libc.mallopt(threshold, _KEPT_BYTES)


def give_back_memory() -> None:
    """It takes some milliseconds. Windows' heap does this by itself."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
    elif sys.platform == "darwin":
        ctypes.CDLL(None).malloc_zone_pressure_relief(None, ctypes.c_size_t(0))
