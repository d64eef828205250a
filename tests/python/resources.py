# SPDX-License-Identifier: GPL-3.0-or-later
"""What a process holds: memory on the host and the GPU, threads and descriptors."""

import ctypes
import gc
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

_PROCESS = ctypes.CDLL(None)
SANITIZED = hasattr(_PROCESS, "__sanitizer_get_current_allocated_bytes")


def skip_if_sanitized():
    if SANITIZED:
        pytest.skip("resident memory means nothing under a sanitizer, which keeps what is freed")


def _resident_bytes(pid):
    """Each page once: the kernel's own peak counts those of a ring twice if a call wraps there."""
    try:
        text = "".join(
            Path(f"/proc/{pid}/{name}").read_text() for name in ("status", "smaps_rollup")
        )
    except ProcessLookupError:  # it has just ended
        return 0
    return 1024 * sum(map(int, re.findall(r"^(?:RssAnon|RssFile|Pss_Shmem):\s+(\d+)", text, re.M)))


def peak_memory(command):
    """The most resident bytes seen while a program runs, which must succeed."""
    skip_if_sanitized()
    peak, deadline = 0, time.monotonic() + 200
    with subprocess.Popen(list(map(str, command))) as process:
        while process.poll() is None:
            peak = max(peak, _resident_bytes(process.pid))
            time.sleep(0.01)
            if time.monotonic() > deadline:
                process.kill()
                pytest.fail(f"{command} did not end")
    assert process.returncode == 0
    assert peak > 0
    return peak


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
