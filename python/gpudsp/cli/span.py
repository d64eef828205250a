# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that choose a stretch of the input, in seconds."""

import math
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from . import options


def add_arguments(add: Callable[..., Any]) -> None:
    add("--start", type=options.non_negative, default=0.0, metavar="S", help="seconds to skip")
    add("--duration", type=options.positive, metavar="S", help="seconds to read (default: all)")


def is_given(args: Namespace) -> bool:
    return bool(args.start) or args.duration is not None


def open_source(args: Namespace, opened: Callable[[int, int], Any]) -> Any:
    """`opened` makes the source from a start and a length in samples, where -1 is all."""
    if not is_given(args):
        return opened(0, -1)
    rate = args.rate or opened(0, -1).description().sample_rate
    if not rate:
        raise ValueError("--start and --duration need --rate where the input does not state it")
    length = -1 if args.duration is None else nearest_sample(args.duration, rate)
    if length == 0:
        raise ValueError(f"--duration {args.duration} is less than one sample; read more")
    return opened(nearest_sample(args.start, rate), length)


def nearest_sample(seconds: float, sample_rate: float) -> int:
    # Capped far beyond any recording, with room to add a start to a length.
    return math.floor(min(seconds * sample_rate + 0.5, options.INT64_MAX // 4))
