# SPDX-License-Identifier: GPL-3.0-or-later
"""Fold voltages, a filterbank or a radio into a PSRFITS archive, for timing.

Voltages are dedispersed coherently at the pulsar's DM, and two polarisations give Stokes IQUV. The
archive ends in .part until it is complete. Where there are several observations, parts of the band
or pulsars, each one's name goes before the ending of the archive and of the picture.
"""

from ..pipelines import fold
from . import inputs, options
from .parser import Parser
from .values import non_negative, number, positive, whole_number


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add(
        "inputs INPUT",
        str,
        "a filterbank or search-mode PSRFITS; DADA, GUPPI RAW, VDIF, a LOFAR .h5, SigMF, WAV "
        "or raw IQ; or a radio, such as soapy:driver=rtlsdr",
        nargs="+",
    )
    add.output("OUT.fits", "the archive")
    add("--plot PICTURE.png", str, "also draw the result; or .pdf, .svg, .jpg")
    options.add_overwrite(parser)
    inputs.add_span(add, of_radio=True)
    _add_pulsars(parser)
    _add_resolution(parser)
    inputs.add_recording(parser)
    options.add_survey(parser)
    parser.set_defaults(smaller_job="ask for fewer bins or channels")
    parser.runs(fold)


def _add_pulsars(parser: Parser) -> None:
    add = parser.group("the pulsar; repeat any of the first three for more")
    add(
        "--par FILE",
        str,
        "a timing model, which needs PINT; this and the next two may be repeated, for more pulsars",
        action="append",
    )
    add(
        "--polyco FILE",
        str,
        "polycos in TEMPO's format; of several pulsars in it, the input's source is taken",
        action="append",
    )
    add("--period S", positive, "a fixed period", action="append")
    add("--dm", number, "in pc/cm^3; --period needs it (default: the file's)")
    add("--rm", number, "Faraday rotation to remove coherently, in rad/m^2")


def _add_resolution(parser: Parser) -> None:
    add = parser.group("the profiles")
    length = add.one_of()
    add("--bins N", whole_number(2), "in a turn")
    length(
        "--subint S",
        positive,
        "seconds in a sub-integration (default: 10, or a period that is longer)",
    )
    length("--single-pulses", bool, "a sub-integration for each pulse")
    add("--cut PHASE", non_negative, "where single pulses part")
    add(
        "--channels N",
        whole_number(1),
        "for each subband of voltages: a power of two up to 4096 (default: as many as the "
        "bins allow, up to 1024 in all)",
    )
    add(
        "--decimate N",
        whole_number(1),
        "their spectra to average before folding (default: up to a quarter of a bin)",
    )
    add("--product", ("I", "IQUV", "coherence"), "of voltages (default: IQUV, or I)")
    add("--kurtosis", bool, "leave out interference in voltages")
