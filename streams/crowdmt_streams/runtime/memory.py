"""Keeps a long-running process from holding memory that its models have let go."""

import ctypes
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def give_back() -> None:
    """glibc keeps freed blocks for each thread that freed them, and agents have a thread each."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
