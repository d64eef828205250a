# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that name a radio recording or a pipe, and the source that reads it."""

import os
import stat
from argparse import ArgumentParser, Namespace
from typing import Any

from gnuradio import gpudsp

from . import options

_STANDARD_INPUT = "-"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input", metavar="INPUT", help="raw IQ, WAV or SigMF; - is standard input")
    add = parser.add_argument_group("the input").add_argument
    add(
        "--format",
        default="",
        metavar="TYPE",
        help="of raw samples: cu8, cs8, cs16, cf32, ri16, rf32 and so on (default: the file's)",
    )
    add(
        "--rate",
        type=options.positive_hertz,
        default=0,
        metavar="HZ",
        help="samples a second (default: the file's)",
    )
    add(
        "--center",
        type=options.hertz,
        metavar="HZ",
        help="the frequency at the input's 0 Hz (default: the file's, else 0)",
    )
    add(
        "--input-channel",
        type=options.whole_number(0),
        metavar="N",
        help="which one to read, from 0, of a recording that has several",
    )
    add("--start", type=options.non_negative, default=0, metavar="S", help="seconds to skip")
    add("--duration", type=options.positive, metavar="S", help="seconds to read (default: all)")


def open_source(args: Namespace) -> Any:
    """An iq_source of one channel, whose rate is known."""
    if args.input == _STANDARD_INPUT and os.isatty(0):
        raise ValueError("standard input is a terminal; pipe samples into it, or name a file")
    if args.start == 0 and args.duration is None:
        return _open_span(args, 0, -1)
    # Learning the rate takes a second opening, and a stream can be read only once.
    if not args.rate and (args.input == _STANDARD_INPUT or is_live(args.input)):
        raise ValueError("--start and --duration need --rate where the input is a stream")
    rate = args.rate or _open_span(args, 0, -1).description().sample_rate
    length = -1 if args.duration is None else options.nearest_sample(args.duration, rate)
    if length == 0:
        raise ValueError(f"--duration {args.duration} is less than one sample; read more")
    return _open_span(args, options.nearest_sample(args.start, rate), length)


def is_live(path: str) -> bool:
    """Whether the input is a pipe, a socket or a device, which cannot be read again."""
    status = _status(path)
    return status is not None and not stat.S_ISREG(status.st_mode)


def require_other_than_input(output: str, path: str) -> None:
    """Even --overwrite must not replace the samples that are being read."""
    samples = _status(path.removesuffix(".sigmf-meta") + ".sigmf-data") or _status(path)
    for name in (output, f"{output}.part"):
        if samples and (existing := _status(name)) and os.path.samestat(samples, existing):
            raise ValueError(f"{name} is the input; give -o another prefix")


def _open_span(args: Namespace, start: int, length: int) -> Any:
    source = gpudsp.iq_source(
        args.input,
        sample_type=args.format,
        sample_rate=args.rate,
        center_freq=args.center,
        start=start,
        length=length,
        channel=args.input_channel,
    )
    name = "standard input" if args.input == _STANDARD_INPUT else args.input
    if not source.description().sample_rate:
        cure = "give --rate" + (", or for a WAV leave out --format" if is_live(args.input) else "")
        raise ValueError(f"{name}: the sample rate is not known; {cure}")
    if (channels := source.output_format().channels) > 1:
        raise ValueError(f"{name} has {channels} channels; pick one with --input-channel, from 0")
    return source


def _status(path: str) -> os.stat_result | None:
    try:
        return os.stat(0 if path == _STANDARD_INPUT else path)
    except OSError:
        return None
