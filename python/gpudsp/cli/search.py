# SPDX-License-Identifier: GPL-3.0-or-later
"""Search voltages, a filterbank or a radio for dispersed single pulses.

Writes PREFIX.csv (snr, time_s, dm, width_s, mjd and more), PREFIX.cand as heimdall does, and
PREFIX.html with pictures of the strongest. They grow as the search goes, and end in .part until it
is complete. A time is that of the pulse's middle at the highest channel's centre, from the start
of the input. Where there are several observations, each one's name follows PREFIX.
"""

from argparse import ArgumentParser, ArgumentTypeError

from ..pipelines import search
from . import inputs, options


def add_arguments(parser: options.Parser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="a filterbank; DADA, GUPPI RAW, VDIF, a LOFAR .h5, SigMF, WAV or raw IQ; or a radio, "
        "such as soapy:driver=rtlsdr",
    )
    add("-o", "--output", required=True, metavar="PREFIX", help="the files' path up to .csv")
    add(
        "--dm",
        required=True,
        type=_dm_limits,
        metavar="MIN,MAX",
        help="the dispersion measures to search, in pc/cm^3",
    )
    inputs.add_span(add)
    inputs.add_gain(add)
    _add_search(parser)
    _add_files(parser)
    inputs.add_recording(parser)
    options.add_survey(parser)
    parser.set_defaults(smaller_job="narrow --dm, or decimate more")
    parser.runs(search)


def _add_search(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the search").add_argument
    for flag, unit, meaning in (
        ("--threshold", "SNR", "the least S/N of a candidate"),
        ("--max-width", "S", "of a pulse"),
        ("--max-loss", "FRACTION", "of the narrowest pulses' S/N, from which the DMs are planned"),
    ):
        add(flag, type=options.positive, metavar=unit, help=f"{meaning} (default: %(default)s)")
    add("--dm-step", type=options.positive, metavar="DM", help="between trials (default: planned)")
    add(
        "--mask",
        action="append",
        metavar="LIST",
        help="what to leave out: the input's channels from 0, like 0-15,200, frequencies like "
        "1520-1560MHz, or a file of either; may be repeated",
    )
    add(
        "--no-clean",
        dest="clean",
        action="store_false",
        help="keep bad channels and impulses at DM 0",
    )
    add(
        "--channels",
        type=options.whole_number(1),
        metavar="N",
        help="for each subband of voltages: a power of two up to 4096 (default: chosen)",
    )
    add(
        "--decimate",
        type=options.whole_number(1),
        metavar="N",
        help="their spectra to average into one (default: chosen)",
    )
    options.add_precision(add, "here")


def _add_files(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the files").add_argument
    add(
        "--cutouts",
        action="store_true",
        help="also write each candidate as HDF5 for FETCH, in PREFIX_cutouts",
    )
    add(
        "--dump-voltages",
        action="store_true",
        help="also save the samples around each strong candidate as DADA, in PREFIX_voltages",
    )
    add(
        "--dump-threshold",
        type=options.positive,
        metavar="SNR",
        help="the least S/N for that; changing this or the next turns it on too "
        "(default: %(default)s)",
    )
    add(
        "--max-dumps",
        type=options.whole_number(1),
        metavar="N",
        help="how many of the strongest are kept (default: %(default)s)",
    )
    options.add_overwrite(parser)


def _dm_limits(text: str) -> tuple[float, float]:
    parts = text.split(",")
    if len(parts) != 2:
        raise ArgumentTypeError(f"'{text}' is not MIN,MAX, like 0,1000; the steps are planned")
    lowest, highest = map(options.non_negative, parts)
    if lowest > highest:
        raise ArgumentTypeError(f"'{text}' falls; give the lower DM first")
    return lowest, highest
