# SPDX-License-Identifier: GPL-3.0-or-later
"""Measure where a grid of windows of one complex image lies in another.

Writes a line for each window: row,col,azimuth_offset,range_offset,peak,snr,valid. Row and col are
the window's first pixel in the reference. An offset is the position in the secondary less that in
the reference, in pixels. Rows are azimuth, and columns are range.
"""

from ..pipelines import offsets
from . import inputs
from .parser import Parser
from .values import number, per_axis


def add_arguments(parser: Parser) -> None:
    parser.add.output("OUT.csv", "the table, or a GeoTIFF if it ends in .tif")
    inputs.add_images(parser, "another of the same shape")

    add = parser.group("the windows; a size is one number, or AZIMUTH,RANGE")
    add("--window PIXELS", per_axis(8, 1024), "the size of a window")
    add("--search PIXELS", per_axis(1, 1024), "how far to look each way; offsets must be 0.5 less")
    add("--step PIXELS", per_axis(1, 1 << 24), "from one window to the next")
    add(
        "--no-deramp",
        bool,
        "leave each window's phase ramp in, for images whose spectra are centred on 0",
        dest="deramp",
        action="store_false",
    )
    add(
        "--min-peak PEAK",
        _correlation,
        "the least correlation that is valid (default: 5.5 / sqrt(pixels in a window))",
    )
    parser.runs(offsets)


def _correlation(text: str) -> float:
    value = number(text)
    if abs(value) > 1:
        raise ValueError(f"{text} is not a correlation; it must be from -1 to 1")
    return value
