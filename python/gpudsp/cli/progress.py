# SPDX-License-Identifier: GPL-3.0-or-later
"""The progress bar and the closing line, both on standard error."""

import sys
import time
from typing import Any

_BAR_FORMAT = "{percentage:3.0f}%|{bar}| {n:.1f} of {total:.1f} s of data [{elapsed}<{remaining}]"
_ENDLESS_FORMAT = "{n:.1f} s of data [{elapsed}]"


class Progress:
    """Follows a source, in seconds of data. The clock starts with the object."""

    def __init__(self) -> None:
        self._began = time.monotonic()
        # A log file gets an occasional bar, and none from a short run.
        self._interval = 0.1 if sys.stderr.isatty() else 10.0
        self._drawn = self._began
        self._bar: Any = None

    def show(self, source: Any) -> None:
        now = time.monotonic()
        if now - self._drawn < self._interval:
            return
        self._drawn = now
        if self._bar is None:
            self._open_bar(source)
        else:
            self._bar.update(_seconds(source, source.samples_done()) - self._bar.n)

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def conclude(self, source: Any, device_name: str, outcome: str) -> None:
        data = _seconds(source, source.samples_done())
        elapsed = time.monotonic() - self._began
        multiple = data / elapsed
        decimals = 1 if multiple >= 1 else 3
        print(
            f"{outcome}: {data:.6g} s of data in {elapsed:.2f} s on {device_name}, "
            f"{multiple:.{decimals}f}x real time",
            file=sys.stderr,
        )

    def _open_bar(self, source: Any) -> None:
        # Imported here, where the flowgraph is already at work.
        try:
            from tqdm import tqdm
        except ImportError:
            print("install python3-tqdm for a progress bar", file=sys.stderr)
            self._interval = float("inf")
            return
        endless = source.samples() < 0
        self._bar = tqdm(
            total=None if endless else _seconds(source, source.samples()),
            initial=_seconds(source, source.samples_done()),
            bar_format=_ENDLESS_FORMAT if endless else _BAR_FORMAT,
            mininterval=0,
            miniters=0,
            leave=False,
        )


def _seconds(source: Any, samples: int) -> float:
    return float(samples / source.description().sample_rate)
