# SPDX-License-Identifier: GPL-3.0-or-later
"""Find the steady tones in each long frame of a radio or its recording.

Writes a line for each tone: frame, frequency_hz, amplitude, phase, snr_db, method, drift_hz_per_s
and tones_in_frame, which counts those beyond --max too. Frames count from 0, and a frame's tones
come strongest first. The phase is in radians at the frame's first sample. The SNR is against the
noise around the tone, in a band of rate / size.
"""

import re

from ..pipelines import tones
from . import inputs
from .parser import Parser
from .values import non_negative, number, positive_hertz, whole_number


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add.output("OUT.csv", "the table")
    add(
        "--size N",
        _frame_size,
        "samples in a frame: a power of two from 2^12 to 2^27, such as 65536 or 2^16",
        required=True,
    )
    add(
        "--max K",
        whole_number(1),
        "the most tones in a frame: up to 50000",
        dest="max_tones",
        required=True,
    )
    add(
        "--method",
        ("auto", "sparse", "dense"),
        "auto is sparse only where that is faster and misses nothing",
    )
    add(
        "--threshold DB",
        number,
        "the least SNR (default: one that noise reaches in under one frame in 10000)",
    )
    add(
        "--max-unexplained FRACTION",
        non_negative,
        "of a frame's energy, above which auto does it densely",
    )
    add("--seed N", whole_number(0), "of random choices")
    add(
        "--tracks TABLE.csv",
        str,
        "also join the tones into carriers, each with its start, end, frequency and drift "
        "(without a name: OUT_tracks.csv)",
        nargs="?",
        const=True,
    )
    add(
        "--track-wander HZ",
        positive_hertz,
        "how far a keyed carrier may hop; this or the next turns --tracks on (default: 16 bins)",
    )
    add("--track-gap S", non_negative, "how long it may be missing (default: 3 frames)")
    add("--plot PICTURE.png", str, "also draw the tones")
    inputs.add_radio(parser)
    parser.set_defaults(smaller_job="use a smaller --size")
    parser.runs(tones)


def _frame_size(text: str) -> int:
    if power := re.fullmatch(r"\s*2\s*(?:\^|\*\*)\s*([0-9]{1,2})\s*", text):
        text = str(2 ** int(power[1]))
    try:
        return whole_number(1, 1 << 62)(text)
    except ValueError:
        raise ValueError(f"'{text}' is not a size; write it as 65536 or 2^16") from None
