# SPDX-License-Identifier: GPL-3.0-or-later
"""Demodulate channels of a radio, its recording or a pipe, into WAV files.

Each channel becomes FOLDER/000.wav, or 000_NAME.wav, numbered in the order given: --channel first,
then the files' and the rasters'. The modes are nfm, wfm, am, usb, lsb, cw and iq. Numbers may be
written like 145.5M or 12.5k. Ctrl-C completes the files.
"""

from typing import Any

from ..pipelines import receive
from ..text.hertz import parse_hertz
from ..text.receiver_file import ReceiverEntry, parse_mode, parse_squelch
from . import inputs
from .parser import Parser
from .values import non_negative, positive, positive_hertz


def add_arguments(parser: Parser) -> None:
    add = parser.add
    add.output("FOLDER", "is made if it does not exist")
    add(
        "--split WHEN",
        _split,
        "transmissions, for a file of each and log.csv; or seconds, such as 15, for files on "
        "UTC boundaries that are named as WSJT-X does (default: one file of each channel)",
    )
    add(
        "--start-time TIME",
        str,
        "of the first sample, as ISO 8601 or an MJD "
        "(default: the input's own, or a pipe's arrival)",
    )
    add("--plot PICTURE.png", str, "also draw each channel's activity")
    inputs.add_radio(parser)

    add = parser.group("the channels")
    add(
        "--channel FREQ:MODE[:NAME]",
        _channel,
        "may be repeated; FREQ is absolute, and for usb and lsb the dial frequency",
        dest="channels",
        action="append",
    )
    add(
        "--channels-file CSV",
        str,
        "frequency, mode and optional name on each line, or CHIRP's export; may be repeated",
        action="append",
    )
    add(
        "--raster START:STOP:STEP:MODE",
        _raster,
        "a channel on each step, such as 144M:146M:12.5k:nfm; may be repeated",
        action="append",
    )

    add = parser.group("for channels whose file does not say")
    add(
        "--squelch DB",
        parse_squelch,
        "the SNR that opens it, or off (default: 5 for FM and AM, and else off)",
    )
    add("--ctcss HZ", positive_hertz, "the tone that nfm also needs")
    add(
        "--bandwidth HZ",
        positive_hertz,
        "of the passband (default: the mode's, or what fits a raster)",
    )
    add("--no-agc", bool, "keep the input's level in am, usb, lsb, cw and iq")
    add(
        "--deemphasis US",
        non_negative,
        "of wfm, in microseconds: 50 outside the Americas and Korea",
    )
    add("--nfm-deemphasis US", non_negative, "of nfm; GNU Radio's NBFM Transmit needs 75")
    parser.add(
        "--latency S",
        non_negative,
        "the longest that a sample of a live input may wait for its FFT (default: no bound)",
    )
    parser.runs(receive)


def _channel(text: str) -> ReceiverEntry:
    fields = text.split(":", 2)
    if len(fields) < 2:
        raise ValueError(f"'{text}' is not FREQ:MODE[:NAME], like 145.5M:nfm:Calling")
    mode, bandwidth = parse_mode(fields[1])
    name = "".join(fields[2:])
    return ReceiverEntry(f"--channel {text}", parse_hertz(fields[0]), mode, name, bandwidth)


def _raster(text: str) -> tuple[Any, ...]:
    *numbers, mode = text.split(":")
    if len(numbers) != 3:
        raise ValueError(f"'{text}' is not START:STOP:STEP:MODE, like 144M:146M:12.5k:nfm")
    return (*map(parse_hertz, numbers), parse_mode(mode)[0])


def _split(text: str) -> str | float:
    try:
        return text if text == "transmissions" else positive(text)
    except ValueError:
        raise ValueError(f"'{text}' is neither transmissions nor seconds, like 15") from None
