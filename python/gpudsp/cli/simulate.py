# SPDX-License-Identifier: GPL-3.0-or-later
"""Write a LOFAR observation of a simulated pulsar.

It prints the .h5 file to give to the other commands.
"""

from argparse import ArgumentParser, Namespace

from gnuradio import gpudsp

from . import options
from .flowgraph import run_chain
from .progress import Progress
from .span import nearest_sample

SUBBAND_RATE = 195312.5  # Hz, with LOFAR's 200 MHz clock
SAMPLE_TYPES = {"int8": "cs8", "float32": "cf32"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FOLDER", help="made if it is missing")
    add(
        "--duration",
        type=options.positive,
        default=5.0,
        metavar="S",
        help="in seconds (default: %(default)s)",
    )
    add(
        "--subbands",
        type=options.whole_number(1),
        default=4,
        metavar="N",
        help="of 195.3125 kHz each (default: %(default)s)",
    )
    add(
        "--center",
        type=options.positive_hertz,
        default="150M",
        metavar="HZ",
        help="the middle of the band (default: %(default)s)",
    )
    add("--dm", type=options.number, default=26.76, help="in pc/cm^3 (default: %(default)s)")
    add(
        "--period",
        type=options.positive,
        default=0.5,
        metavar="S",
        help="in seconds, rounded to whole samples (default: %(default)s)",
    )
    add(
        "--width",
        type=options.positive,
        default=1e-4,
        metavar="S",
        help="of a pulse, in seconds (default: %(default)s)",
    )
    add(
        "--amplitude",
        type=options.non_negative,
        default=3.0,
        metavar="RATIO",
        help="a pulse's voltage over the noise's (default: %(default)s)",
    )
    add("--dtype", choices=SAMPLE_TYPES, default="int8", help="as stored (default: %(default)s)")
    add(
        "--seed",
        type=options.whole_number(0, options.INT64_MAX),
        default=1,
        metavar="N",
        help="the same seed gives the same samples (default: %(default)s)",
    )
    options.add_overwrite(parser)


def run(args: Namespace) -> None:
    progress = Progress()
    length = nearest_sample(args.duration, SUBBAND_RATE)
    if length == 0:
        raise ValueError(
            f"--duration {args.duration:g} holds no sample; give at least {1 / SUBBAND_RATE:g}"
        )
    source = gpudsp.pulsar_source(
        gpudsp.stream_format(SAMPLE_TYPES[args.dtype], args.subbands, 2),
        sample_rate=SUBBAND_RATE,
        center_freq=args.center,
        dm=args.dm,
        period=args.period,
        width=args.width,
        amplitude=args.amplitude,
        length=length,
        seed=args.seed,
    )
    sink = gpudsp.lofar_sink(source.output_format(), args.output, overwrite=args.overwrite)
    run_chain([source, sink], progress)
    progress.conclude(source, source.device_name(), f"simulated DM {args.dm:g}")
    print(sink.paths()[0])
