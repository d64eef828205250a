# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs each probe in a process of its own, since what is broken may crash or hang."""

import json
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

# The driver may have to compile the kernels first.
_TIME_LIMIT = 120


class ProbeError(Exception):
    pass


def probe(name: str, *arguments: object, python: str = sys.executable) -> Any:
    """The result of the function of that name in probes.py."""
    command = [python, str(Path(__file__).with_name("probes.py")), name, *map(str, arguments)]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="backslashreplace",
            timeout=_TIME_LIMIT,
        )
    except subprocess.TimeoutExpired:
        raise ProbeError(f"no answer in {_TIME_LIMIT} s") from None
    except OSError as error:
        raise ProbeError(str(error)) from None
    last_words = done.stderr.strip().rpartition("\n")[2]
    if done.returncode < 0:
        raise ProbeError(f"{signal.strsignal(-done.returncode)}. {last_words}".strip())
    if done.returncode > 0:
        raise ProbeError(last_words or f"status {done.returncode}")
    try:
        return json.loads(done.stdout.strip().rpartition("\n")[2])
    except ValueError:
        raise ProbeError(f"{python} gave no answer") from None
