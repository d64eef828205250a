# SPDX-License-Identifier: GPL-3.0-or-later
"""Cut freely tuned channels out of a radio, its recording or a pipe.

Each channel becomes PREFIX_000.sigmf-data and .sigmf-meta, numbered in the order given: --channel
first, then the file's. Numbers may be written like 14.074M, 48k or 2e6. Ctrl-C completes the files
from a radio or a pipe, and leaves those of a recording as .part.
"""

from ..pipelines import channelize
from ..text.channel_file import ChannelEntry
from ..text.hertz import parse_hertz
from . import inputs
from .parser import Parser
from .values import non_negative, number, positive_hertz, whole_number


def add_arguments(parser: Parser) -> None:
    parser.add.output("PREFIX", "the files' path up to _000")
    inputs.add_radio(parser)

    add = parser.group("the channels")
    add(
        "--channel FREQ:RATE[:BANDWIDTH]",
        _channel_entry,
        "may be repeated; FREQ is absolute, and BANDWIDTH defaults to 0.9 of RATE",
        dest="channels",
        action="append",
    )
    add(
        "--channels-file CSV",
        str,
        "frequency, rate and optional bandwidth on each line; may be repeated",
        action="append",
    )
    add("--taps FILE", str, "every channel's filter, at the input's rate: a tap a line")
    add(
        "--transition HZ",
        positive_hertz,
        "from the passband to the stop band (default: chosen from the bandwidth and rate)",
    )
    add("--attenuation DB", number, "of the stop band: 20 to 140 (default: 100)")
    add("--analytic", bool, "double a real input, so a cosine keeps its level")
    add("--real", bool, "write real samples (rf32) and not complex (cf32)")
    add(
        "--offset HZ",
        parse_hertz,
        "where FREQ lies in the output (default: 0, or RATE / 4 with --real)",
    )

    add = parser.group("tuning")
    add(
        "--fft-size SAMPLES",
        whole_number(0),
        "of the forward FFT (default: chosen from the filters and rates)",
    )
    add(
        "--latency S",
        non_negative,
        "the longest that a sample of a live input may wait (default: no bound)",
    )
    parser.runs(channelize)


def _channel_entry(text: str) -> ChannelEntry:
    fields = text.split(":")
    if len(fields) not in (2, 3):
        raise ValueError(f"'{text}' is not FREQ:RATE[:BANDWIDTH], like 14.074M:12k:3k")
    values = []
    for name, field in zip(("frequency", "rate", "bandwidth"), fields, strict=False):
        parse = parse_hertz if name == "frequency" else positive_hertz
        try:
            values.append(parse(field))
        except ValueError as error:
            raise ValueError(f"in {text}, the {name} {error}") from None
    return ChannelEntry(f"--channel {text}", *values)
