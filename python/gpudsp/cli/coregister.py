# SPDX-License-Identifier: GPL-3.0-or-later
"""Put complex images on the grid of a reference, and keep their phase.

The images may differ in shape, and lie up to half an image apart. Pixels that a secondary does not
cover are 0.
"""

from ..pipelines import coregister
from . import inputs
from .parser import Parser


def add_arguments(parser: Parser) -> None:
    parser.add.output(
        "OUT", "an ENVI image, or a GeoTIFF if it ends in .tif; for several secondaries, a folder"
    )
    inputs.add_images(parser, "images of the same ground", several=True)
    inputs.add_registration(parser)
    parser.runs(coregister)
