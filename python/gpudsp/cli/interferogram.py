# SPDX-License-Identifier: GPL-3.0-or-later
"""Form the interferogram and the coherence of two complex images.

PREFIX.int (complex64) is the mean of reference x conj(secondary) in each cell of --looks pixels,
and PREFIX.cor (float32) is the coherence there. Each has an ENVI header, so that GDAL opens it.
"""

from ..pipelines import interferogram
from . import inputs
from .parser import Parser
from .values import number, per_axis, whole_number


def add_arguments(parser: Parser) -> None:
    parser.add.output("PREFIX", "the files' path up to .int")
    inputs.add_images(parser, "another, which is on the same grid unless --coregister is given")

    add = parser.group("the interferogram")
    add(
        "--looks AZIMUTH,RANGE",
        per_axis(1),
        "rows and columns averaged into a cell, or one number for both",
    )
    add(
        "--oversample FACTOR",
        whole_number(1, 16),
        "in range, so that the product does not alias: 1 to 16",
    )
    add("--coregister", bool, "first put the secondary on the reference's grid")
    add(
        "--flatten PHASE",
        str,
        "before the looks, take out an estimated ramp of fringes, or this image of radians",
        nargs="?",
        const=True,
    )
    add("--filter ALPHA", _strength, "Goldstein's filter on PREFIX.int: 0 (none) to 1")
    inputs.add_registration(parser)
    parser.runs(interferogram)


def _strength(text: str) -> float:
    value = number(text)
    if not 0 <= value <= 1:
        raise ValueError(f"{text} is not a strength; it must be from 0 to 1")
    return value
