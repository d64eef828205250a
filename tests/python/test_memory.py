# SPDX-License-Identifier: GPL-3.0-or-later
"""A command's memory does not grow with the length of its input."""

import lofar_files
import numpy as np
from launcher import peak_memory_of

MEBIBYTE = 1 << 20


def peak_memory(folder, samples):
    voltages = np.random.default_rng(1).integers(-50, 50, (4096, 20, 2, 2)) @ [1, 1j]
    folder.mkdir()
    path = lofar_files.write(folder, voltages, leading_zeros=samples)[0]
    arguments = ["--dm", "10", "--decimate", "16", "--scaling", "running", "--device", "cpu"]
    return peak_memory_of("dedisperse", path, "-o", folder / "out", *arguments)


def test_memory_is_the_same_for_an_input_four_times_as_long(tmp_path):
    # 640 MiB of input fills every buffer. The longer run reads 1920 MiB more.
    short = peak_memory(tmp_path / "short", 1 << 23)
    long = peak_memory(tmp_path / "long", 1 << 25)
    assert long < short + 16 * MEBIBYTE


def test_a_mapped_file_is_let_go_of_as_it_is_read(tmp_path):
    def peak(mebibytes):
        path = tmp_path / "band.cf32"
        with path.open("wb") as file:
            file.truncate(mebibytes * MEBIBYTE)
        job = "--rate 1M --size 2^22 --max 2 --method sparse --device cpu --overwrite"
        return peak_memory_of("tones", path, *job.split(), "-o", tmp_path / "tones.csv")

    # Pages go 32 MiB at a time.
    assert peak(1536) < peak(384) + 128 * MEBIBYTE
