# SPDX-License-Identifier: GPL-3.0-or-later
"""Decode a recording into a NumPy file of [time, channel, polarisation].

Values are float32 or complex64, in the recording's own units and order of channels. VDIF's threads
count as channels, and a filterbank's IFs as polarisations. Lost frames are zeros.
"""

from ..pipelines import convert
from . import inputs, options
from .parser import Parser


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add(
        "inputs INPUT",
        str,
        "DADA, GUPPI, VDIF, filterbank, PSRFITS, LOFAR, SigMF, WAV or raw; several form one "
        "sequence",
        nargs="+",
    )
    add.output("OUT.npy", "the file to write")
    add("--calibrated", bool, "turn a filterbank's levels back into the values that they stand for")
    add(
        "--output-format",
        ("npy", "sigproc", "psrfits"),
        "spectra may also become a filterbank or PSRFITS",
    )
    inputs.add_span(add)
    inputs.add_recording(parser)
    options.add_overwrite(parser)
    options.add_device(parser)
    parser.runs(convert)
