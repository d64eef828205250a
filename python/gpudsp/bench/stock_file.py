# SPDX-License-Identifier: GPL-3.0-or-later
"""`stock-file`: GNU Radio's File Source into the channelizer, against that source alone."""

import tempfile
import time
from typing import Any

import numpy as np
from gnuradio import blocks, gpudsp, gr

from .receivers import DECIMATION, SAMPLE_RATE, UNIT
from .running import raise_if_failed, running

_RING_ITEMS = 1 << 22
_TONE = 1 / 8  # cycles a sample, so that it has no seam where the file repeats


def _rate(source: Any, readers: list[Any], seconds: float) -> float:
    """Once the rings have filled, the source makes what its reader takes."""
    flowgraph = gr.top_block()
    flowgraph.connect(source, *readers)
    with running(flowgraph):
        time.sleep(seconds / 2)
        first, began = source.nitems_written(0), time.perf_counter()
        time.sleep(seconds)
        return float(source.nitems_written(0) - first) / (time.perf_counter() - began)


def run(device: str, samples: int = 1 << 26, seconds: float = 3) -> dict[str, Any]:
    size = gr.sizeof_gr_complex
    channel = gpudsp.channel(_TONE * SAMPLE_RATE, SAMPLE_RATE / DECIMATION)
    block = gpudsp.channelizer(
        gpudsp.stream_format("cf32"), [channel], SAMPLE_RATE, 0, device=device
    )
    probe = blocks.probe_signal_c()
    with tempfile.NamedTemporaryFile() as file:
        period = np.exp(2j * np.pi * _TONE * np.arange(8)).astype(np.complex64)
        np.resize(period, samples).tofile(file.name)
        rate = _rate(blocks.file_source(size, file.name, True), [block, probe], seconds)
        alone = blocks.file_source(size, file.name, True)
        alone.set_min_output_buffer(_RING_ITEMS)
        baseline = _rate(alone, [blocks.null_sink(size)], seconds)
    raise_if_failed(block)
    error = abs(probe.level() - 1)
    if not error < 1e-3:
        raise RuntimeError(f"the benchmark's output is wrong: a tone of 1 gave {probe.level()}")
    return {
        "rate": rate,
        "unit": UNIT,
        "baseline": baseline,
        "baseline_is": "the same source into a Null Sink, with a ring of 32 MiB",
        "device": block.device_name(),
        "error": error,
    }
