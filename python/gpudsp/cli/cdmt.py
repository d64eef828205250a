# SPDX-License-Identifier: GPL-3.0-or-later
"""Dedisperse with cdmt's flags, defaults, file names and scaling.

Like cdmt it makes 8 channels a subband and 8-bit Stokes I, and overwrites existing files.
"""

import numpy as np

from ..pipelines import cdmt
from . import options
from .parser import Parser
from .values import INT64_MAX, dm_range, whole_number


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add("input FILE.h5", str, "any one of the observation's four .h5 files")
    add(
        "-d START,STEP,COUNT",
        _float32_dms,
        "trial dispersion measures, in pc/cm^3",
        dest="dms",
        required=True,
    )
    add(
        "-P",
        whole_number(0),
        "the number after _P in the output's names (default: %(default)s)",
        dest="part",
    )
    add(
        "-D",
        whole_number(0),
        "which GPU, unless --device is given; with none, the CPU runs (default: %(default)s)",
        dest="gpu",
    )
    add("-b", whole_number(1), "spectra to average into one", dest="decimation")
    add("-N", whole_number(1), "samples in the forward FFT", dest="fft_size")
    add("-n", whole_number(0), "samples dropped at each end of an FFT", dest="overlap")
    add("-o", str, "the path up to _cDM", dest="prefix")
    add("-s", whole_number(0, INT64_MAX), "input samples to skip", dest="skip")
    add("-r", whole_number(1, INT64_MAX), "input samples to read (default: all)", dest="read")
    options.add_gpu_memory(parser)
    add("--device", str, "auto, cpu, cuda or cuda:N, in place of -D")
    parser.runs(cdmt)


def _float32_dms(text: str) -> list[float]:
    """Rounded as cdmt rounds them, which decides the last digit of some file names."""
    dms = dm_range(text)
    with np.errstate(all="ignore"):  # the dedisperser refuses a DM that overflows
        steps = np.arange(dms.trials, dtype=np.float32) * np.float32(float(dms.step))
        return [float(dm) for dm in np.float32(float(dms.start)) + steps]
