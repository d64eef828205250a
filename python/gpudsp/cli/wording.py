# SPDX-License-Identifier: GPL-3.0-or-later
"""What a command says on standard error, and the blocks' messages in terms of its options.

Only wording depends on the text of a block's message: no decision does.
"""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

# A block's refusal starts with "ARGUMENT is", and its cure may name "ARGUMENT (--option)".
OPTION_OF_ARGUMENT = {
    "channel": "--input-channel",
    "channels": "--channels",
    "cols": "--shape",
    "fft_size": "--fft-size",
    "frequencies": "--frequencies",
    "latency": "--latency",
    "looks": "--looks",
    "max_tones": "--max",
    "max_unexplained": "--max-unexplained",
    "polarisations": "--polarisations",
    "sample_rate": "--rate",
    "sample_type": "--format",
    "size": "--size",
    "start_time": "--start-time",
    "threshold_db": "--threshold",
    "width": "--width",
}


def printable(text: str) -> str:
    """Escapes what would start a line, drive a terminal, or not be text at all."""
    decoded = text.encode(errors="surrogateescape").decode(errors="backslashreplace")
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in decoded)


def as_json(value: Any, indent: int | None = None) -> str:
    """With U+FFFD for those bytes of a file's name that are not text, which JSON cannot hold."""
    mended = (
        json.dumps(value, ensure_ascii=False)
        .encode(errors="surrogateescape")
        .decode(errors="replace")
    )
    return json.dumps(json.loads(mended), indent=indent)


OVERWRITE_CURE = "set overwrite to True (Overwrite: Yes in Companion)"


def say(line: str) -> None:
    """In one write, so that the lines of several processes do not mingle."""
    sys.stderr.write(printable(line) + "\n")


def warn(args: Namespace, warning: str) -> None:
    say(f"gpudsp {args.command}: warning: {warning}")


def cause_of(error: Exception, args: Namespace) -> str:
    """The error's message, with the command's options in place of the blocks' arguments."""
    if isinstance(error, MemoryError):
        return f"out of host memory; {args.smaller_job}"
    message = str(error).replace(OVERWRITE_CURE, "allow overwriting (--overwrite)")
    for argument, option in OPTION_OF_ARGUMENT.items():
        if option in args.known_options:
            message = re.sub(rf"^{argument} (?:is|are) (?=[-\d\"])", f"{option} is ", message)
            message = re.sub(rf"\b{argument} \(({option}\b[^)]*)\)", r"\1", message)
    return message


@contextmanager
def reworded(phrases: Mapping[str, str]) -> Iterator[None]:
    """For a cure that differs at the command line in more than an argument's name."""
    try:
        yield
    except (ValueError, RuntimeError) as error:
        message = str(error)
        for theirs, ours in phrases.items():
            message = message.replace(theirs, ours)
        error.args = (message,)
        raise


def first_and_others(paths: list[str]) -> str:
    return paths[0] + (f" and {len(paths) - 1} more" if len(paths) > 1 else "")
