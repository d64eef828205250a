# SPDX-License-Identifier: GPL-3.0-or-later
"""Search voltages, a filterbank or a radio for dispersed single pulses.

Writes PREFIX.csv (snr, time_s, dm, width_s, mjd and more), PREFIX.cand as heimdall does, and
PREFIX.html with pictures of the strongest. They grow as the search goes, and end in .part until it
is complete. A time is that of the pulse's middle at the highest channel's centre, from the start
of the input. Where there are several observations, each one's name follows PREFIX.
"""

from ..pipelines import search
from . import inputs, options
from .parser import Parser
from .values import non_negative, positive, whole_number


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add(
        "inputs INPUT",
        str,
        "a filterbank; DADA, GUPPI RAW, VDIF, a LOFAR .h5, SigMF, WAV or raw IQ; or a radio, "
        "such as soapy:driver=rtlsdr",
        nargs="+",
    )
    add.output("PREFIX", "the files' path up to .csv")
    add("--dm MIN,MAX", _dm_limits, "the dispersion measures to search, in pc/cm^3", required=True)
    inputs.add_span(add, of_radio=True)
    _add_search(parser)
    _add_files(parser)
    inputs.add_recording(parser)
    options.add_survey(parser)
    parser.set_defaults(smaller_job="narrow --dm, or decimate more")
    parser.runs(search)


def _add_search(parser: Parser) -> None:
    add = parser.group("the search")
    add("--threshold SNR", positive, "the least S/N of a candidate")
    add("--max-width S", positive, "of a pulse")
    add(
        "--max-loss FRACTION",
        positive,
        "of the narrowest pulses' S/N, from which the DMs are planned",
    )
    add("--dm-step DM", positive, "between trials (default: planned)")
    add(
        "--mask LIST",
        str,
        "what to leave out: the input's channels from 0, like 0-15,200, frequencies like "
        "1520-1560MHz, or a file of either; may be repeated",
        action="append",
    )
    add(
        "--no-clean",
        bool,
        "keep bad channels and impulses at DM 0",
        dest="clean",
        action="store_false",
    )
    add(
        "--channels N",
        whole_number(1),
        "for each subband of voltages: a power of two up to 4096 (default: chosen)",
    )
    add("--decimate N", whole_number(1), "their spectra to average into one (default: chosen)")
    options.add_precision(add, "for four coherent DMs or more")


def _add_files(parser: Parser) -> None:
    add = parser.group("the files")
    add("--cutouts", bool, "also write each candidate as HDF5 for FETCH, in PREFIX_cutouts")
    add(
        "--dump-voltages",
        bool,
        "also save the samples around each strong candidate as DADA, in PREFIX_voltages",
    )
    add(
        "--dump-threshold SNR",
        positive,
        "the least S/N for that; changing this or the next turns it on too",
    )
    add("--max-dumps N", whole_number(1), "how many of the strongest are kept")
    options.add_overwrite(parser)


def _dm_limits(text: str) -> tuple[float, float]:
    parts = text.split(",")
    if len(parts) != 2:
        raise ValueError(f"'{text}' is not MIN,MAX, like 0,1000; the steps are planned")
    lowest, highest = map(non_negative, parts)
    if lowest > highest:
        raise ValueError(f"'{text}' falls; give the lower DM first")
    return lowest, highest
