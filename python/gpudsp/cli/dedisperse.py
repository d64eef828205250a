# SPDX-License-Identifier: GPL-3.0-or-later
"""Coherently dedisperse LOFAR voltages into one filterbank a DM.

The files are named PREFIX_cDM012.44_P000.fil, and end in .part until they are complete.
"""

from argparse import ArgumentParser, Namespace

from gnuradio import gpudsp

from . import options
from .filterbanks import write_filterbanks


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("input", metavar="INPUT", help="any one of the observation's four .h5 files")
    add("-o", "--output", required=True, metavar="PREFIX", help="the files' path up to _cDM")
    add(
        "--dm",
        required=True,
        type=options.dm_range,
        metavar="START[,STEP,COUNT]",
        help="trial dispersion measures, in pc/cm^3",
    )
    add(
        "--channels",
        type=options.whole_number(1),
        default=8,
        metavar="N",
        help="for each subband: a power of two up to 4096 (default: %(default)s)",
    )
    add(
        "--decimate",
        type=options.whole_number(1),
        default=1,
        metavar="N",
        help="spectra to average into one (default: %(default)s)",
    )
    add(
        "--bits",
        type=int,
        choices=(8, 16, 32),
        default=8,
        help="of an output value; 32 is unscaled float (default: %(default)s)",
    )
    add("--start", type=options.non_negative, default=0, metavar="S", help="seconds to skip")
    add("--duration", type=options.positive, metavar="S", help="seconds to read (default: all)")
    add(
        "--product",
        choices=("I", "IQUV", "coherence"),
        default="I",
        help="what to detect (default: %(default)s)",
    )
    add(
        "--fft-size",
        type=options.whole_number(1),
        default=0,
        metavar="SAMPLES",
        help="of the forward FFT (default: chosen from the smearing)",
    )
    add(
        "--overlap",
        type=options.whole_number(0),
        default=-1,
        metavar="SAMPLES",
        help="dropped at each end of an FFT (default: chosen from the smearing)",
    )
    add("--no-taper", dest="taper", action="store_false", help="leave the channels' edges square")
    add(
        "--scaling",
        choices=("frozen", "running"),
        default="frozen",
        help="keep the first interval's scales, or measure each interval (default: %(default)s)",
    )
    add(
        "--scale-interval",
        type=options.whole_number(1),
        default=0,
        metavar="SPECTRA",
        help="over which scales are measured (default: 4096, or fewer over 512 channels)",
    )
    add("--refdm", action="store_true", help="put the DM in the header; old PRESTO refuses it")
    options.add_overwrite(parser)
    options.add_gpu_memory(parser)
    options.add_device(parser)


def run(args: Namespace) -> None:
    start, length = _span_in_samples(args.input, args.start, args.duration)
    write_filterbanks(
        device=args.device,
        memory_limit=args.gpu_memory,
        source={"path": args.input, "start": start, "length": length},
        dedisperser={
            "dms": [float(args.dm.start + i * args.dm.step) for i in range(args.dm.trials)],
            "channels": args.channels,
            "decimation": args.decimate,
            "product": args.product,
            "fft_size": args.fft_size,
            "overlap": args.overlap,
            "taper": args.taper,
        },
        requantiser={"bits": args.bits, "scaling": args.scaling, "interval": args.scale_interval},
        sink={"prefix": args.output, "overwrite": args.overwrite, "write_refdm": args.refdm},
    )


def _span_in_samples(path: str, start: float, duration: float | None) -> tuple[int, int]:
    if start == 0 and duration is None:
        return 0, -1
    rate = gpudsp.describe(path).description.sample_rate
    length = -1 if duration is None else options.nearest_sample(duration, rate)
    return options.nearest_sample(start, rate), length
