# SPDX-License-Identifier: GPL-3.0-or-later
"""`channelize-stock`: the CPU path against one stock FFT filter for each channel.

Both get the same complex floats, the only type that the stock block takes, from the same source.
"""

import math
import statistics
import threading
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import blocks, filter, gr
from numpy.typing import NDArray

from . import receivers
from .receivers import DECIMATION, SAMPLE_RATE
from .running import raise_if_failed, running

_FFTS = 16  # in a run
_TIMED_RUNS = 3
_CHECKED_OUTPUTS = 24  # of each checked channel
_OUR_WORST_DB = -90
_STOCK_WORST_DB = -50  # its oscillator drifts


class _GatedSource(gr.sync_block):  # type: ignore[misc]
    """Plays an array, once the gate is open."""

    def __init__(self, samples: NDArray[np.complex64]) -> None:
        super().__init__("gated_source", None, [np.complex64])
        self.samples = samples
        self.position = 0
        self.gate = threading.Event()

    def work(self, _inputs: Any, outputs: Any) -> int:
        if not self.gate.wait(0.1):  # so that an interrupt can stop it
            return 0
        piece = self.samples[self.position :][: len(outputs[0])]
        outputs[0][: len(piece)] = piece
        self.position += len(piece)
        return len(piece) or -1


class _StockFilter(filter.freq_xlating_fft_filter_ccc):  # type: ignore[misc]
    """GNU Radio's block, doing one FFT a call.

    Left alone it does DECIMATION of them, and so waits for 3 GiB of input. Setting its taps would
    bring that back, so they are rotated before it is made.
    """

    def __init__(self, taps: NDArray[np.float64], frequency: float, hop: int) -> None:
        self._radians = 2 * math.pi * frequency / SAMPLE_RATE
        rotated = taps * np.exp(1j * self._radians * np.arange(len(taps)))
        super().__init__(DECIMATION, rotated, frequency, SAMPLE_RATE)
        self._filter.set_output_multiple(hop // DECIMATION)
        # Whole calls and whole pages, or each run after the first logs a warning.
        self._filter.set_max_output_buffer(4 * math.lcm(hop // DECIMATION, 512))

    def _refresh(self) -> None:
        self._rotator.set_phase_inc(math.remainder(-DECIMATION * self._radians, 2 * math.pi))


class _TimedGraph:
    """A flowgraph that keeps the output of its first and last channels."""

    def __init__(self, samples: NDArray[Any], readers: Sequence[Any], ports: Sequence[Any]) -> None:
        self.source = _GatedSource(samples)
        self.kept = {index: blocks.vector_sink_c() for index in (0, len(ports) - 1)}
        self.graph = gr.top_block()
        for reader in readers:
            self.graph.connect(self.source, reader)
        for index, port in enumerate(ports):
            sink = self.kept.get(index) or blocks.null_sink(gr.sizeof_gr_complex)
            self.graph.connect(port, sink)

    def rate(self) -> float:
        return len(self.source.samples) / statistics.median(self.run() for _ in range(_TIMED_RUNS))

    def run(self) -> float:
        """Returns the seconds from the gate's opening, when every block has started."""
        self.source.position = 0
        self.source.gate.clear()
        for sink in self.kept.values():
            sink.reset()
        with running(self.graph):
            began = time.perf_counter()
            self.source.gate.set()
            self.graph.wait()
            return time.perf_counter() - began


def run(
    device: str = "cpu", channels: int = receivers.CHANNELS, tap_count: int = receivers.TAPS
) -> dict[str, Any]:
    """`device` is ignored, because the stock blocks have only the CPU. `tap_count` is 2^n + 1."""
    taps = receivers.kaiser_taps(tap_count)
    frequencies = receivers.scattered_frequencies(SAMPLE_RATE, channels)
    fft_size = 4 * (tap_count - 1)  # the stock filter chooses the same
    hop = fft_size - (tap_count - 1)
    samples = np.random.default_rng(2).standard_normal(2 * _FFTS * hop, np.float32).view("c8")

    block = receivers.make_channelizer(
        frequencies, taps, SAMPLE_RATE, sample_type="cf32", fft_size=fft_size, device="cpu"
    )
    ours = _TimedGraph(samples, [block], [(block, port) for port in range(channels)])
    ours.run()  # each first run warms up, and is checked
    raise_if_failed(block)
    error = _checked_error(ours, "the channelizer", samples, taps, frequencies, _OUR_WORST_DB)
    rate = ours.rate()
    raise_if_failed(block)

    filters = [_StockFilter(taps, frequency, hop) for frequency in frequencies]
    stock = _TimedGraph(samples, filters, filters)
    stock.run()
    _checked_error(stock, "the stock filter", samples, taps, frequencies, _STOCK_WORST_DB)
    baseline = stock.rate()
    return {
        "rate": rate,
        "unit": receivers.UNIT,
        "baseline": baseline,
        "baseline_is": f"{channels} of GNU Radio's freq_xlating_fft_filter_ccc, one FFT a call",
        "device": block.device_name(),
        "channels": channels,
        "error_db": error,
    }


def _checked_error(
    graph: _TimedGraph,
    name: str,
    samples: NDArray[np.complex64],
    taps: NDArray[np.float64],
    frequencies: Sequence[float],
    worst_db: float,
) -> float:
    """The first run's error against the definition in float64, in dB."""
    count = len(samples) // DECIMATION
    # From the first output for which the filter is full.
    chosen = np.linspace(len(taps) // DECIMATION + 1, count - 1, _CHECKED_OUTPUTS).astype(int)
    lags = np.arange(len(taps))
    got, expected = [], []
    for index, sink in graph.kept.items():
        output = sink.data()
        if len(output) != count:
            raise RuntimeError(f"{name} put out {len(output)} samples, and {count} were due")
        for m in chosen:
            times = m * DECIMATION - lags
            turns = frequencies[index] / SAMPLE_RATE * times % 1
            mixed = samples[times] * np.exp(-2j * np.pi * turns)
            expected.append(taps @ mixed)
            got.append(output[m])
    error = 20 * np.log10(np.linalg.norm(np.subtract(got, expected)) / np.linalg.norm(expected))
    if not error < worst_db:
        raise RuntimeError(f"{name} differs from the definition by {error:.0f} dB")
    return float(error)
