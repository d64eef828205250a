# SPDX-License-Identifier: GPL-3.0-or-later
"""The recording source's memory does not grow with the length of its files."""

import sys

import numpy as np
import pytest
import resources
import telescope_files as made

MEBIBYTE = 1 << 20
READ_ALL = """
import sys
from gnuradio import blocks, gpudsp, gr
source = gpudsp.recording_source(sys.argv[1])
graph = gr.top_block()
graph.connect(source, blocks.null_sink(source.output_format().item_size))
graph.run()
assert source.samples_done() * source.output_format().item_size == int(sys.argv[2])
"""


def headers(kind, size):
    """Yields each header, and the bytes of samples after it."""
    if kind == "dada":
        yield made.dada(made.voltages((0, 1, 2))), size
    elif kind == "filterbank":
        yield made.filterbank(np.zeros((0, 64, 1)), 8), size
    elif kind == "guppi":
        for packet in range(size // MEBIBYTE):
            sizes = {"BLOCSIZE": MEBIBYTE, "PKTSIZE": MEBIBYTE, "PKTIDX": packet}
            yield made.guppi_header(OBSNCHAN=64, NPOL=4, TBIN=1e-6, **sizes), MEBIBYTE
    else:
        first = made.vdif_frames(np.zeros((32768, 1, 1, 1)), 8, 32768, 32768e5 * 2, edv=1)[0][0]
        for number in range(size // 32768):
            yield (
                first[:4] + (made.VDIF_EPOCH << 24 | number).to_bytes(4, "little") + first[8:32],
                32768,
            )


def peak_memory(path, kind, size):
    """The samples are holes, which take no room on the disk."""
    with open(path, "wb") as file:
        for header, samples in headers(kind, size):
            file.write(header)
            file.seek(samples, 1)
        file.truncate()
    peak = resources.peak_memory([sys.executable, "-c", READ_ALL, path, size])
    path.unlink()
    return peak


@pytest.mark.parametrize("kind", ["dada", "filterbank", "guppi", "vdif"])
def test_memory_is_the_same_for_a_file_ten_times_as_long(tmp_path, kind):
    # 300 MiB laps the ring.
    short = peak_memory(tmp_path / "short", kind, 300 * MEBIBYTE)
    assert peak_memory(tmp_path / "long", kind, 3000 * MEBIBYTE) < short + 64 * MEBIBYTE
