# SPDX-License-Identifier: GPL-3.0-or-later
"""What this process holds: memory on the host and the GPU, threads and descriptors."""

import ctypes
import gc
import os
from pathlib import Path

import pytest

_PROCESS = ctypes.CDLL(None)
SANITIZED = hasattr(_PROCESS, "__sanitizer_get_current_allocated_bytes")


def skip_if_sanitized():
    if SANITIZED:
        pytest.skip("resident memory means nothing under a sanitizer, which keeps what is freed")


class _HeapFigures(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_size_t * 10),)


def _heap_bytes():
    """In use, as against kept by the allocator."""
    if SANITIZED:
        allocated = _PROCESS["__sanitizer_get_current_allocated_bytes"]
        allocated.restype = ctypes.c_size_t
        return allocated()
    _PROCESS.mallinfo2.restype = _HeapFigures
    counts = _PROCESS.mallinfo2().counts
    return counts[4] + counts[7]  # hblkhd and uordblks


def _shared_mappings():
    """Rings and pinned memory are among them."""
    lines = Path("/proc/self/maps").read_bytes().splitlines()
    return sum(line.split()[1].endswith(b"s") for line in lines)


def _gpu_bytes():
    """Of all processes, since the driver does not tell them apart in a container."""
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver.cuCtxSetCurrent(context) == 0
    assert driver.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
    return total.value - free.value


def held(device):
    gc.collect()
    return {
        "heap bytes": _heap_bytes(),
        "shared mappings": _shared_mappings(),
        "GPU bytes": 0 if device == "cpu" else _gpu_bytes(),
        "threads": len(os.listdir("/proc/self/task")),
        "descriptors": len(os.listdir("/proc/self/fd")),
    }
