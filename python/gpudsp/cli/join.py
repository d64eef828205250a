# SPDX-License-Identifier: GPL-3.0-or-later
"""Join the parts of a band into one filterbank, with any gaps between them filled.

The parts are one DM's files of one observation, such as PREFIX_cDM012.44_P*.fil, in any order.
"""

from ..pipelines import join
from . import options
from .parser import Parser


def add_arguments(parser: Parser) -> None:
    parser.add("parts PART.fil", str, "SIGPROC filterbanks", nargs="+")
    parser.add.output("OUT.fil", "the filterbank to write")
    options.add_overwrite(parser)
    parser.runs(join)
