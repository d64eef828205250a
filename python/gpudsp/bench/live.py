# SPDX-License-Identifier: GPL-3.0-or-later
"""`channelize-live`: a stream paced in real time over loopback TCP, while channels are retuned."""

import math
import os
import resource
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pmt  # type: ignore[import-not-found, unused-ignore]
from gnuradio import blocks, gr
from numpy.typing import NDArray

from ..arrays import _native  # type: ignore[attr-defined]
from . import receivers
from .receivers import CHANNELS, DECIMATION, TAPS
from .running import raise_if_failed, running
from .sender import PacedSender

_LATENCY = 0.04
_CHUNK_SECONDS = 0.001
_RETUNE_SECONDS = 0.125
_OBEY_SECONDS = 30
_LONG_SECONDS = 600
# By then every ring has been round once, and so is resident.
_SETTLING_SECONDS = 10

# The period is prime, so no loss of a round number of samples can leave the tone's phase whole.
_PERIOD = 1_000_003
_TONE_CYCLES = 212_346  # in a period
_TONE_OFFSET = 0.01  # from its channel's frequency, in cycles an output sample
_WORST_RADIANS = 0.01


class _ToneWatcher(gr.sync_block):  # type: ignore[misc]
    """Notes when outputs arrive, and how far the tone's phase strays from the definition's."""

    def __init__(self, marks: NDArray[np.int64]) -> None:
        """`marks` are the outputs whose times are wanted, in order."""
        super().__init__("tone_watcher", [np.complex64], None)
        self._marks = marks
        self.times = np.full(len(marks), np.nan)  # all now, so that it does not count as growth
        self.worst_radians = 0.0

    def work(self, inputs: Any, _outputs: Any) -> int:
        tone, first = inputs[0], self.nitems_read(0)
        indices = first + np.arange(len(tone))
        begin, end = np.searchsorted(self._marks, [first, first + len(tone)])
        self.times[begin:end] = time.monotonic()

        delay = TAPS // 2 / DECIMATION
        errors = np.angle(tone * np.exp(-2j * np.pi * _TONE_OFFSET * (indices - delay)))
        settled = np.abs(errors[indices >= 2 * delay])
        self.worst_radians = float(np.max(settled, initial=self.worst_radians))
        return len(tone)


def run_long(device: str) -> dict[str, Any]:
    return run(device, seconds=_LONG_SECONDS)


def run(
    device: str = "auto", sample_rate: float = receivers.SAMPLE_RATE, seconds: float = 60
) -> dict[str, Any]:
    if not (sample_rate > 0 and 2 * TAPS <= sample_rate * seconds < math.inf):
        raise ValueError(
            f"sample_rate is {sample_rate} and seconds is {seconds}; give finite, positive values "
            f"that make at least {2 * TAPS} samples"
        )
    chunk = DECIMATION * math.ceil(sample_rate * _CHUNK_SECONDS / DECIMATION)
    chunks = round(sample_rate * seconds / chunk)
    frequencies = receivers.scattered_frequencies(sample_rate)
    frequencies[0] = (_TONE_CYCLES / _PERIOD - _TONE_OFFSET / DECIMATION) * sample_rate

    with closing(PacedSender(_tone_in_noise(), sample_rate, chunk, chunks)) as sender:
        block = receivers.make_channelizer(
            frequencies, receivers.kaiser_taps(), sample_rate, latency=_LATENCY, device=device
        )
        source = blocks.file_descriptor_source(gr.sizeof_short, os.dup(sender.connection.fileno()))
        # A chunk's first and last outputs bound the waits of all that lie between.
        each = chunk // DECIMATION
        watcher = _ToneWatcher((each * np.arange(chunks)[:, None] + [0, each - 1]).ravel())
        sinks = [watcher, *(blocks.null_sink(gr.sizeof_gr_complex) for _ in range(1, CHANNELS))]
        graph = gr.top_block()
        graph.connect(source, block)
        for port, sink in enumerate(sinks):
            graph.connect((block, port), sink)

        # The sender closes first, because stopping cannot interrupt the source's read.
        with running(graph, block), closing(sender):
            sender.begin()
            began = time.monotonic()
            retunes, growth = _retune(block, frequencies, sample_rate, began, seconds)
            sender.allow_end()
            graph.wait()

    sent = chunks * chunk
    fewest_outputs = min(sink.nitems_read(0) for sink in sinks)
    lost = sent - fewest_outputs * DECIMATION
    if lost != 0 or not watcher.worst_radians < _WORST_RADIANS:
        raise RuntimeError(
            f"{lost} of {sent} samples were lost, and the tone's phase strayed by "
            f"{watcher.worst_radians:.3g} rad"
        )

    waits = watcher.times.reshape(-1, 2).T - sender.sent_at
    median, worst, behind = float(np.median(waits)), float(waits.max()), float(sender.behind.max())
    return {
        "rate": sent / (watcher.times[-1] - began),
        "unit": receivers.UNIT,
        "baseline": sample_rate,
        "baseline_is": "the sender's pace",
        "device": block.device_name(),
        "samples_sent": sent,
        "samples_lost": lost,
        "worst_phase_error_radians": watcher.worst_radians,
        "retunes": retunes,
        "host_memory_growth_bytes": growth[0],
        "gpu_memory_growth_bytes": growth[1],
        "fft_size": block.fft_size(),
        "sender_behind_seconds": behind,
        "median_latency_seconds": median,
        "worst_latency_seconds": worst,
        "worst_latency_at_seconds": int(waits[1].argmax()) * chunk / sample_rate,
        "summary": f"{lost} samples lost in {retunes} retunes; latency {1e3 * median:.1f} ms, at "
        f"worst {1e3 * worst:.1f} ms; the sender was at most {1e3 * behind:.1f} ms behind; "
        f"memory grew by {growth[0] / 2**20:.1f} MiB on the host and {growth[1] / 2**20:.1f} on "
        "the GPU",
    }


def _tone_in_noise() -> NDArray[np.int16]:
    turns = np.arange(_PERIOD) * _TONE_CYCLES % _PERIOD / _PERIOD
    noise = np.random.default_rng(3).normal(0, 30, _PERIOD)
    return np.round(16000 * np.cos(2 * np.pi * turns) + noise).astype(np.int16)


def _memory_in_use(block: Any) -> NDArray[np.int64]:
    """Bytes on the host, and on the GPU up to a constant."""
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return np.array([pages * resource.getpagesize(), -_native.free_gpu_memory(block.device())])


def _retune(
    block: Any, frequencies: list[float], sample_rate: float, began: float, seconds: float
) -> tuple[int, list[int]]:
    """Retunes all channels but the tone's in turn, by setter and by message.

    Returns how often, and how the memory in use has grown since the run settled.
    """
    random = np.random.default_rng(4)
    count = max(2, int(seconds / _RETUNE_SECONDS) - 2)
    settling_steps = min(count // 2, int(_SETTLING_SECONDS / _RETUNE_SECONDS))
    for step in range(count):
        time.sleep(max(0, began + (step + 1) * _RETUNE_SECONDS - time.monotonic()))
        if step == settling_steps:
            settled = _memory_in_use(block)
        raise_if_failed(block)
        index = 1 + step % (CHANNELS - 1)
        frequencies[index] = random.uniform(0.01, 0.49) * sample_rate
        if step % 2 == 0:
            block.set_frequency(index, frequencies[index])
        else:
            message = pmt.to_pmt({"chan": index, "freq": frequencies[index]})
            block.to_basic_block()._post(pmt.intern("control"), message)

    deadline = time.monotonic() + _OBEY_SECONDS
    while [channel.frequency for channel in block.channels()] != frequencies:
        raise_if_failed(block)
        if time.monotonic() > deadline:
            raise RuntimeError("the channelizer did not obey every retune")
        time.sleep(0.01)
    return count, (_memory_in_use(block) - settled).tolist()
