# SPDX-License-Identifier: GPL-3.0-or-later
"""Times the `gpudsp` command from its start to its exit."""

import subprocess
import sys

# A child's peak of memory starts from its parent's, so the parent must be a small process.
_PARENT = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
sys.exit(status)
"""


def timed(*words: object) -> tuple[float, int, str]:
    """The seconds, the peak of resident bytes and the log."""
    command = [sys.executable, "-c", _PARENT, "gpudsp", *map(str, words)]
    child = subprocess.run(command, capture_output=True, text=True, check=False)
    if child.returncode != 0:
        raise RuntimeError(f"the benchmark's command failed: {child.stderr.strip()}")
    seconds, peak = child.stdout.split()
    return float(seconds), int(peak), child.stderr
