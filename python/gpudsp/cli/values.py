# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds of value that options take, each as a function of the text."""

import math
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import NamedTuple

from ..text.hertz import parse_hertz

# The blocks take C++ integers, and pybind11 answers a larger one with a page of signatures.
INT32_MAX = 2**31 - 1
INT64_MAX = 2**63 - 1
MAX_DMS = 100_000


class DmRange(NamedTuple):
    """Evenly spaced trial DMs, in decimal so that steps of 0.1 stay clean."""

    start: Decimal
    step: Decimal
    trials: int


def whole_number(least: int, most: int = INT32_MAX) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            value = int(text)
        except ValueError:
            raise ValueError(f"'{text}' is not a whole number") from None
        if value < least:
            raise ValueError(f"{value} is too small; it must be at least {least}")
        if value > most:
            raise ValueError(f"{value} is too large; it must be at most {most}")
        return value

    return parse


def per_axis(least: int, most: int = INT32_MAX) -> Callable[[str], tuple[int, int]]:
    def parse(text: str) -> tuple[int, int]:
        parts = text.split(",")
        if len(parts) > 2:
            raise ValueError(f"'{text}' is neither one number nor AZIMUTH,RANGE")
        size = whole_number(least, most)
        return size(parts[0]), size(parts[-1])

    return parse


def image_shape(text: str) -> tuple[int, int]:
    if text.count(",") != 1:
        raise ValueError(f"'{text}' is not ROWS,COLS, like 2000,500")
    return per_axis(1)(text)


def number(text: str) -> float:
    return float(_decimal(text))


def non_negative(text: str) -> float:
    value = number(text)
    if value < 0:
        raise ValueError(f"{text} is negative; it must be 0 or more")
    return value


def positive(text: str) -> float:
    return _above_zero(number(text), text)


def positive_hertz(text: str) -> float:
    return _above_zero(parse_hertz(text), text)


def byte_size(text: str) -> int:
    """Bytes, from `512M`, `1G` or `1.5GiB`. Every unit is a power of 1024."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*(?:([KMGT])I?)?B?", text.upper())
    if not match:
        raise ValueError(f"'{text}' is not a size; write it like 512M, 1G or 1.5GiB")
    size = int(Decimal(match[1]) * 1024 ** " KMGT".index(match[2] or " "))
    if not 0 < size <= INT64_MAX:
        raise ValueError(f"{text} is not a possible amount of memory; try 1G")
    return size


def dm_range(text: str) -> DmRange:
    parts = text.split(",")
    if len(parts) == 1:
        return DmRange(_decimal(text), Decimal(0), 1)
    if len(parts) != 3:
        raise ValueError(f"'{text}' is neither one DM nor START,STEP,COUNT, like 0.5,1,80")
    try:
        trials = whole_number(1, MAX_DMS)(parts[2])
    except ValueError as error:
        raise ValueError(f"the count {error}") from None
    dms = DmRange(_decimal(parts[0]), _decimal(parts[1]), trials)
    if dms.step == 0 and trials > 1:
        raise ValueError(f"a step of 0 gives one DM {trials} times; give another step")
    return dms


def _above_zero(value: float, text: str) -> float:
    if value <= 0:
        raise ValueError(f"{text} is too small; it must be more than 0")
    return value


def _decimal(text: str) -> Decimal:
    try:
        value = Decimal(text)
    except InvalidOperation:
        raise ValueError(f"'{text}' is not a number") from None
    if not value.is_finite() or math.isinf(value):
        raise ValueError(f"'{text}' is not a finite number")
    return value
