# SPDX-License-Identifier: GPL-3.0-or-later
"""Draw filterbanks side by side, each as a waterfall under its band-summed profile."""

from ..pipelines import plot
from . import inputs, options
from .parser import Parser
from .values import number, positive


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add("files FILE.fil", str, "filterbanks or PSRFITS of 1 to 32 bits", nargs="+")
    add.output("PICTURE.png", "or .pdf, .svg, .jpg")
    add(
        "--dm",
        number,
        "line the channels up for this DM, in pc/cm^3; smearing inside a channel stays",
    )
    add("--period S", positive, "fold at this many seconds")
    inputs.add_span(add)
    options.add_overwrite(parser)
    parser.runs(plot)
