# SPDX-License-Identifier: GPL-3.0-or-later
"""Coherently dedisperse voltages into one filterbank a DM.

The files are named PREFIX_cDM012.44_P000.fil, and end in .part until they are complete. Where there
are several observations, each one's name follows PREFIX. With --shard auto, each task of a
Slurm job array, srun or mpirun makes its own share of the files.
"""

from ..pipelines import dedisperse
from . import inputs, options
from .parser import Parser
from .values import dm_range, positive, whole_number


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add(
        "inputs INPUT",
        str,
        "DADA, GUPPI RAW, VDIF, a LOFAR .h5, SigMF, WAV or raw IQ; with --align, a "
        "filterbank or PSRFITS; or a radio, such as soapy:driver=rtlsdr",
        nargs="+",
    )
    add.output("PREFIX", "the files' path up to _cDM")
    add(
        "--dm START[,STEP,COUNT]",
        _dms,
        "trial dispersion measures, in pc/cm^3",
        required=True,
        dest="dms",
    )
    inputs.add_span(add, of_radio=True)
    inputs.add_recording(parser)
    _add_dedispersion(parser)
    _add_cleaning(parser)
    _add_scaling(parser)
    options.add_survey(parser)
    parser.runs(dedisperse)


def _add_dedispersion(parser: Parser) -> None:
    add = parser.group("making spectra from voltages")
    add("--channels N", whole_number(1), "for each subband: a power of two up to 4096")
    add("--decimate N", whole_number(1), "spectra to average into one")
    add("--product", ("I", "IQUV", "coherence"), "what to detect")
    add(
        "--fft-size SAMPLES",
        whole_number(1),
        "of the forward FFT (default: chosen from the smearing)",
    )
    add(
        "--overlap SAMPLES",
        whole_number(0),
        "dropped at each end of an FFT (default: chosen from the smearing)",
    )
    add("--no-taper", bool, "leave the channels' edges square", dest="taper", action="store_false")
    options.add_precision(add, "for 8 bits or fewer and four DMs or more")


def _add_cleaning(parser: Parser) -> None:
    add = parser.group("what is then done to the spectra, in this order")
    add(
        "--kurtosis",
        bool,
        "remove interference by its spectral kurtosis; each of the next three turns it on too",
    )
    add(
        "--kurtosis-window SPECTRA",
        whole_number(1),
        f"that are judged together (default: {dedisperse.KURTOSIS_WINDOW})",
    )
    add(
        "--kurtosis-sigma SIGMA",
        positive,
        f"the limits; lower removes more (default: {dedisperse.KURTOSIS_SIGMA:g})",
    )
    add(
        "--kurtosis-powers N",
        positive,
        "independent powers in a value (default: from the settings)",
    )
    add("--align", bool, "remove the delays between channels too")
    fewer = add.one_of()
    fewer("--sum-channels", bool, "align, and add all channels by their weights")
    fewer("--average-channels N", whole_number(1), "neighbouring channels to average into one")


def _add_scaling(parser: Parser) -> None:
    add = parser.group("the files")
    add("--output-format", ("sigproc", "psrfits"), "filterbanks, or search-mode PSRFITS as .fits")
    add(
        "--bits",
        (1, 2, 4, 8, 16, 32),
        "of an output value; 32 is unscaled float (default: 8, or 32 with --sum-channels)",
    )
    add("--scaling", ("running", "frozen"), "follow changes of gain, or keep the first scales")
    add(
        "--scale-interval SPECTRA",
        whole_number(1),
        "the longest burst that is not taken for a change of gain "
        "(default: 4096, or fewer over 512 channels)",
    )
    add("--refdm", bool, "put the DM in the header; PRESTO before 2022 refuses it")
    options.add_overwrite(parser)


def _dms(text: str) -> list[float]:
    dms = dm_range(text)
    return [float(dms.start + i * dms.step) for i in range(dms.trials)]
