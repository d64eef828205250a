# SPDX-License-Identifier: GPL-3.0-or-later
"""`user-block`: a user's gain between an FFT and its inverse, with the stream on the device.

The ends are user blocks too, and cost next to nothing: all but the last rows are stale memory.
"""

import importlib.util
import itertools
import statistics
import time
from typing import Any

import numpy as np
from gnuradio import blocks, gpudsp, gr
from gnuradio.gpudsp import arrays

from .running import running

_COLS, _CHECKED_ROWS, _GAIN = 1024, 64, 3
_ROW = (np.complex64, _COLS)


class _Gain(gpudsp.user_block):  # type: ignore[misc]
    def __init__(self, device: str) -> None:
        super().__init__("gain", [_ROW], [_ROW], device=device)
        self.has_cupy = self.device() != "cpu" and importlib.util.find_spec("cupy") is not None

    def work(self, input_items: list[Any], output_items: list[Any]) -> None:
        if self.has_cupy:
            import cupy  # type: ignore[import-not-found]

            x, y = (cupy.from_dlpack(items[0]) for items in (input_items, output_items))
            cupy.multiply(x, np.float32(_GAIN), out=y)
        else:
            arrays.unpack(input_items[0], _GAIN, out=output_items[0])


class _End(gpudsp.user_block):  # type: ignore[misc]
    """Makes a row of each byte or a byte of each row, and touches only the last rows."""

    def __init__(self, is_source: bool, rows: int, last: Any, device: str) -> None:
        ports = [np.uint8], [_ROW]
        super().__init__("end", *(ports if is_source else ports[::-1]), device=device)
        self.is_source, self.last = is_source, arrays.upload(last, self.device())
        self.before_last = rows - len(last)
        self.arrivals = [(0, 0.0)]

    def work(self, input_items: list[Any], output_items: list[Any]) -> None:
        rows = (output_items if self.is_source else input_items)[0]
        first = self.arrivals[-1][0] - self.before_last
        self.arrivals.append((self.arrivals[-1][0] + len(rows), time.perf_counter()))
        if first + len(rows) > 0:
            ours, theirs = self.last[max(first, 0) : first + len(rows)], rows[max(-first, 0) :]
            source, target = (ours, theirs) if self.is_source else (theirs, ours)
            arrays.unpack(source, out=target)


def _time(gain: Any, device: str, rows: int) -> tuple[float, float]:
    """Bytes a second, as the median of the stream's sixths but the first; and the error."""
    noise = np.random.default_rng(1).standard_normal((_CHECKED_ROWS, 2 * _COLS), "f4").view("c8")
    source, sink = _End(True, rows, noise, device), _End(False, rows, 0 * noise, device)
    forward, inverse = (
        gpudsp.fft(1, _COLS, "range", way, normalise="unitary", vectors=True, device=device)
        for way in (True, False)
    )
    middle = [forward, gain, inverse] if gain else [forward, inverse]
    flowgraph = gr.top_block()
    flowgraph.connect(
        blocks.null_source(1), blocks.head(1, rows), source, *middle, sink, blocks.null_sink(1)
    )
    with running(flowgraph, sink):
        flowgraph.wait()

    expected = noise * (_GAIN if gain else 1)
    error = float(np.linalg.norm(sink.last.numpy() - expected) / np.linalg.norm(expected))
    if not error < 1e-5:
        raise RuntimeError(
            f"the benchmark's output is wrong: it is {error:.2g} from the definition"
        )
    counts, times = np.transpose(sink.arrivals)
    sixths = np.interp(np.arange(1, 7) * rows / 6, counts, times)
    seconds = statistics.median(later - earlier for earlier, later in itertools.pairwise(sixths))
    return rows / 6 * noise[0].nbytes / seconds, error


def run(device: str) -> dict[str, Any]:
    gain = _Gain(device)
    rows = 1 << (15 if gain.device() == "cpu" else 25)
    rate, error = _time(gain, gain.device(), rows)
    return {
        "rate": rate,
        "unit": "bytes",
        "baseline": _time(None, gain.device(), rows)[0],
        "baseline_is": "the same flowgraph without that block",
        "device": gain.device_name(),
        "error": error,
        "summary": f"the block's work is {'CuPy' if gain.has_cupy else 'arrays.unpack'}",
    }
