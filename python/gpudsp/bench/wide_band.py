# SPDX-License-Identifier: GPL-3.0-or-later
"""A recording of 400 MHz of noise in memory, and the timing of a flowgraph that reads it."""

import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import blocks, gpudsp, gr
from numpy.typing import NDArray

from .running import running
from .scratch import scratch_folder

WIDTH_MHZ, CENTRE_MHZ = 400, 1382
RATE = WIDTH_MHZ * 10**6
_SAMPLE_BYTES = 4
_HEADER_BYTES = 4096
_HEADER = f"""HDR_VERSION 1.0
HDR_SIZE {_HEADER_BYTES}
SOURCE noise
UTC_START 2020-01-01-00:00:00
OBS_OFFSET 0
FREQ {CENTRE_MHZ}
BW {WIDTH_MHZ}
TSAMP {1 / WIDTH_MHZ}
NBIT 8
NDIM 2
NPOL 2
NCHAN 1
"""
# The noise repeats after a prime number of samples, so that no stale buffer can look right.
PERIOD = 16_777_259
_GPU_SECONDS, _CPU_SECONDS = 8, 0.04
_TIMED_RUNS = 5


def measure(
    name: str,
    device: str,
    job: Callable[[Path, str], str],
    check: Callable[[str, NDArray[np.int8], int], dict[str, float]],
) -> dict[str, Any]:
    """`job` gets the recording and a device, and `check` what that wrote and the samples."""
    probe = gpudsp.unpacker(gpudsp.stream_format("cs8"), device=device)
    seconds = _CPU_SECONDS if probe.device() == "cpu" else _GPU_SECONDS
    samples = round(seconds * RATE)
    noise = np.random.default_rng(1).integers(-128, 128, (PERIOD, 2, 2), np.int8)
    with scratch_folder(name, samples * _SAMPLE_BYTES) as folder:
        recording = Path(folder, "wide.dada")
        _write_recording(recording, noise, samples)
        runs = [_timed(job, recording, probe.device()) for _ in range(1 + _TIMED_RUNS)]
        errors = check(runs[-1][1], noise, samples)
        reading = [_timed(_read, recording)[0] for _ in range(_TIMED_RUNS)]
    return {
        "rate": seconds / statistics.median(taken for taken, _ in runs[1:]),
        "unit": "times real time",
        "baseline": seconds / statistics.median(reading),
        "baseline_is": "the source alone, into a null sink",
        "device": probe.device_name(),
        "folder": os.path.dirname(folder),
        "recording_seconds": seconds,
        **errors,
    }


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def _read(recording: Path) -> None:
    run_chain(gpudsp.recording_source(recording), blocks.null_sink(_SAMPLE_BYTES))


def _write_recording(path: Path, noise: NDArray[np.int8], samples: int) -> None:
    path.write_bytes(_HEADER.encode().ljust(_HEADER_BYTES, b"\0"))

    def write_lap(first: int) -> None:
        with path.open("r+b") as file:
            file.seek(_HEADER_BYTES + first * _SAMPLE_BYTES)
            file.write(noise[: samples - first].data)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write_lap, range(0, samples, PERIOD)))


def run_chain(source: Any, *rest: Any) -> None:
    flowgraph = gr.top_block()
    flowgraph.connect(source, *rest)
    with running(flowgraph, source):
        flowgraph.wait()
