"""Allocators keep what was freed, each thread's apart from the others'. This returns it to the system."""

import ctypes
import sys


def give_back_memory() -> None:
    """It takes some milliseconds. Windows' heap does this by itself."""
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
    elif sys.platform == "darwin":
        ctypes.CDLL(None).malloc_zone_pressure_relief(None, ctypes.c_size_t(0))
