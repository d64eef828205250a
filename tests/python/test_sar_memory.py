# SPDX-License-Identifier: GPL-3.0-or-later
"""The SAR commands' memory, with the summary and the picture, does not grow with the length."""

import pytest
from images import speckle
from launcher import peak_memory_of

MEBIBYTE = 1 << 20
STRIP = (512, 512)


def peak_memory(folder, strips, command, *arguments):
    strip = speckle(STRIP).astype("<c8").tobytes()
    scene = folder / "scene.slc"
    with scene.open("wb") as file:
        for _ in range(strips):
            file.write(strip)
    shape = f"{strips * STRIP[0]},{STRIP[1]}"
    outputs = ["-o", folder / "out", "--plot", folder / "out.png", "--overwrite"]
    peak = peak_memory_of(
        command, scene, scene, "--shape", shape, "--device", "cpu", *outputs, *arguments
    )
    for path in folder.iterdir():
        path.unlink()
    return peak


@pytest.mark.parametrize(
    "job",
    ["offsets --window 8 --search 1 --step 32", "interferogram --looks 2,1 --oversample 1"],
)
def test_memory_is_the_same_for_a_scene_four_times_as_long(tmp_path, job):
    pytest.importorskip("matplotlib")
    # 96 MiB of input fills every buffer. The longer run reads 288 MiB more of each image.
    short = peak_memory(tmp_path, 48, *job.split())
    long = peak_memory(tmp_path, 192, *job.split())
    print(f"{short / MEBIBYTE:.0f} MiB, and {long / MEBIBYTE:.0f} MiB for the longer scene")
    assert long < short + 16 * MEBIBYTE
