# SPDX-License-Identifier: GPL-3.0-or-later
"""Join the parts of a band into one filterbank, with any gaps between them filled.

The parts are one DM's files of one observation, such as PREFIX_cDM012.44_P*.fil, in any order.
"""

from argparse import ArgumentParser, Namespace

from gnuradio import gpudsp

from . import options
from .progress import CountProgress
from .wording import say, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("parts", nargs="+", metavar="PART.fil", help="SIGPROC filterbanks")
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT.fil", help="the filterbank to write"
    )
    options.add_overwrite(parser)


def run(args: Namespace) -> None:
    progress = CountProgress("spectra")
    try:
        joined = gpudsp.join_filterbanks(args.parts, args.output, args.overwrite, progress.note)
    finally:
        progress.clear()
    for warning in joined.warnings:
        warn(args, warning)
    filled = f", of which {joined.filled_channels} fill gaps," if joined.filled_channels else ""
    say(
        f"wrote {args.output}: {joined.spectra} spectra of {joined.channels} channels{filled} "
        f"in {progress.elapsed():.2f} s"
    )
