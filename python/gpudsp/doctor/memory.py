# SPDX-License-Identifier: GPL-3.0-or-later
"""The shared memory that GNU Radio makes its rings of."""

import os
import shutil
from pathlib import Path

from .child import ProbeError, probe
from .findings import Finding, in_words

_TRIAL_RING = 64 << 20
_LARGEST_RING = 512 << 20
_FEW_SEGMENTS = 512
_LITTLE_ROOM = 1 << 30


def examine(gnuradio_runs: bool) -> list[Finding]:
    try:
        behind = probe("ring_file", _TRIAL_RING)
    except ProbeError as error:
        if not gnuradio_runs and "alloc" not in str(error):
            return []
        cure = (
            "raise ulimit -v and sysctl kernel.shmmax, or delete vmcircbuf_default_factory under "
            "~/.gnuradio or ~/.config/gnuradio, so that GNU Radio chooses another kind"
        )
        found = f"one of {in_words(_TRIAL_RING)} cannot be made: {error}"
        return [Finding("rings", "problem", found, cure)]
    return [_system_v() if behind.startswith("/SYSV") else _files(os.path.dirname(behind))]


def _system_v() -> Finding:
    try:
        largest, most = (int(Path("/proc/sys/kernel", n).read_text()) for n in ("shmmax", "shmmni"))
        used = len(Path("/proc/sysvipc/shm").read_text().splitlines()) - 1
    except OSError:
        return Finding("rings", "ok", "System V shared memory, whose limits cannot be read")
    found = (
        f"System V shared memory; {used} of {most} segments are in use, and their size is "
        f"{in_words(largest)}" + ("" if in_words(largest) == "unlimited" else " at most")
    )
    if largest < _LARGEST_RING:
        return Finding("rings", "warning", found, f"sysctl kernel.shmmax={4 * _LARGEST_RING}")
    if most - used < _FEW_SEGMENTS:
        cure = "a ring takes two; remove dead ones (ipcs -m, ipcrm), or raise sysctl kernel.shmmni"
        return Finding("rings", "warning", found, cure)
    return Finding("rings", "ok", found)


def _files(folder: str) -> Finding:
    free = shutil.disk_usage(folder).free
    found = f"mapped files in {folder}, which has {in_words(free)} free"
    if free >= _LITTLE_ROOM:
        return Finding("rings", "ok", found)
    cure = "a process that fills it is killed; make room, or enlarge it (docker run --shm-size 4g)"
    return Finding("rings", "warning", found, cure)
