# SPDX-License-Identifier: GPL-3.0-or-later
"""A wide band from a DADA file: its benchmark, and memory that does not grow with the file."""

import json
import sys

import pytest
import resources
from launcher import succeed

HEADER = """HDR_SIZE 4096
UTC_START 2020-01-01-00:00:00
OBS_OFFSET 0
FREQ 1382
BW 400
TSAMP 0.0025
NBIT -32
NDIM 2
NPOL 2
NCHAN 1
"""
CHAIN = """
import sys
from gnuradio import gpudsp, gr

chain = [gpudsp.recording_source(sys.argv[1])]
def add(block, *arguments, **settings):
    chain.append(block(chain[-1].output_format(), *arguments, device=sys.argv[2], **settings))
add(gpudsp.dedisperser, [0.2], 64, 16, memory_limit=(1024 if sys.argv[2] == "cuda" else 64) << 20)
add(gpudsp.kurtosis)
add(gpudsp.aligner)
add(gpudsp.channel_averager, 2)
add(gpudsp.requantiser, 4)
chain.append(gpudsp.filterbank_sink(chain[-1].output_format(), sys.argv[1]))
flowgraph = gr.top_block()
flowgraph.connect(*chain)
flowgraph.run()
assert not chain[-1].error()
"""


def test_the_benchmark_passes_its_check(device):
    result = json.loads(succeed("bench", "dedisperse-wide", "--json", "--device", device).stdout)
    assert result["dedisperse-wide"]["device"].startswith(device)
    assert result["dedisperse-wide"]["rms_error_in_levels"] < 0.02


def test_the_fold_benchmark_passes_its_check(device):
    result = json.loads(succeed("bench", "fold", "--json", "--device", device).stdout)["fold"]
    assert result["device"].startswith(device)
    assert result["power_error"] < 1e-3


def test_memory_is_the_same_for_a_file_ten_times_as_long(device, tmp_path):
    def peak_memory(size):
        path = tmp_path / f"{size}.dada"
        with path.open("wb") as file:
            file.write(HEADER.encode())
            file.truncate(size)
        return resources.peak_memory([sys.executable, "-c", CHAIN, path, device])

    # The shorter file fills the source's ring; the longer one, a few MiB more of the others.
    assert peak_memory(2560 << 20) == pytest.approx(peak_memory(256 << 20), abs=32 << 20)
