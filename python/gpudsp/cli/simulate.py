# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a LOFAR observation of a simulated pulsar.

It prints the .h5 file to give to the other commands.
"""

from ..pipelines import simulate
from . import options
from .parser import Parser
from .values import INT64_MAX, non_negative, number, positive, positive_hertz, whole_number


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add.output("FOLDER", "made if it is missing")
    add("--duration S", positive, "in seconds")
    add("--subbands N", whole_number(1), "of 195.3125 kHz each")
    add("--center HZ", positive_hertz, "the middle of the band (default: %(default)g)")
    add("--dm", number, "in pc/cm^3")
    add("--period S", positive, "in seconds, rounded to whole samples")
    add("--width S", positive, "of a pulse, in seconds")
    add("--amplitude RATIO", non_negative, "a pulse's voltage over the noise's")
    add("--dtype", tuple(simulate.SAMPLE_TYPES), "as stored")
    add("--seed N", whole_number(0, INT64_MAX), "the same seed gives the same samples")
    options.add_overwrite(parser)
    parser.runs(simulate, then=lambda result: print(result.paths[0]))
