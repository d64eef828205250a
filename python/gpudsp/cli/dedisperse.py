# SPDX-License-Identifier: GPL-3.0-or-later
"""Coherently dedisperse voltages into one filterbank a DM.

The files are named PREFIX_cDM012.44_P000.fil, and end in .part until they are complete. Where there
are several observations, each one's name follows PREFIX. With --shard auto, each task of a
Slurm job array, srun or mpirun makes its own share of the files.
"""

from argparse import ArgumentParser

from ..pipelines import dedisperse
from . import inputs, options


def add_arguments(parser: options.Parser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="DADA, GUPPI RAW, VDIF, a LOFAR .h5, SigMF, WAV or raw IQ; with --align, a "
        "filterbank or PSRFITS; or a radio, such as soapy:driver=rtlsdr",
    )
    add("-o", "--output", required=True, metavar="PREFIX", help="the files' path up to _cDM")
    add(
        "--dm",
        required=True,
        dest="dms",
        type=_dms,
        metavar="START[,STEP,COUNT]",
        help="trial dispersion measures, in pc/cm^3",
    )
    inputs.add_span(add)
    inputs.add_gain(add)
    inputs.add_recording(parser)
    _add_dedispersion(parser)
    _add_cleaning(parser)
    _add_scaling(parser)
    options.add_survey(parser)
    parser.runs(dedisperse)


def _add_dedispersion(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("making spectra from voltages").add_argument
    add(
        "--channels",
        type=options.whole_number(1),
        metavar="N",
        help="for each subband: a power of two up to 4096 (default: %(default)s)",
    )
    add(
        "--decimate",
        type=options.whole_number(1),
        metavar="N",
        help="spectra to average into one (default: %(default)s)",
    )
    add(
        "--product",
        choices=("I", "IQUV", "coherence"),
        help="what to detect (default: %(default)s)",
    )
    add(
        "--fft-size",
        type=options.whole_number(1),
        metavar="SAMPLES",
        help="of the forward FFT (default: chosen from the smearing)",
    )
    add(
        "--overlap",
        type=options.whole_number(0),
        metavar="SAMPLES",
        help="dropped at each end of an FFT (default: chosen from the smearing)",
    )
    add("--no-taper", dest="taper", action="store_false", help="leave the channels' edges square")
    options.add_precision(add, "for 8 bits or fewer")


def _add_cleaning(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("what is then done to the spectra, in this order")
    add = group.add_argument
    add(
        "--kurtosis",
        action="store_true",
        help="remove interference by its spectral kurtosis; each of the next three turns it on too",
    )
    add(
        "--kurtosis-window",
        type=options.whole_number(1),
        metavar="SPECTRA",
        help=f"that are judged together (default: {dedisperse.KURTOSIS_WINDOW})",
    )
    add(
        "--kurtosis-sigma",
        type=options.positive,
        metavar="SIGMA",
        help=f"the limits; lower removes more (default: {dedisperse.KURTOSIS_SIGMA:g})",
    )
    add(
        "--kurtosis-powers",
        type=options.positive,
        metavar="N",
        help="independent powers in a value (default: from the settings)",
    )
    add("--align", action="store_true", help="remove the delays between channels too")
    fewer = group.add_mutually_exclusive_group().add_argument
    fewer(
        "--sum-channels", action="store_true", help="align, and add all channels by their weights"
    )
    fewer(
        "--average-channels",
        type=options.whole_number(1),
        metavar="N",
        help="neighbouring channels to average into one (default: %(default)s)",
    )


def _add_scaling(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the files").add_argument
    add(
        "--output-format",
        choices=("sigproc", "psrfits"),
        help="filterbanks, or search-mode PSRFITS as .fits (default: %(default)s)",
    )
    add(
        "--bits",
        type=int,
        choices=(1, 2, 4, 8, 16, 32),
        help="of an output value; 32 is unscaled float (default: 8, or 32 with --sum-channels)",
    )
    add(
        "--scaling",
        choices=("running", "frozen"),
        help="follow changes of gain, or keep the first scales (default: %(default)s)",
    )
    add(
        "--scale-interval",
        type=options.whole_number(1),
        metavar="SPECTRA",
        help="the longest burst that is not taken for a change of gain "
        "(default: 4096, or fewer over 512 channels)",
    )
    add(
        "--refdm",
        action="store_true",
        help="put the DM in the header; PRESTO before 2022 refuses it",
    )
    options.add_overwrite(parser)


def _dms(text: str) -> list[float]:
    dms = options.dm_range(text)
    return [float(dms.start + i * dms.step) for i in range(dms.trials)]
