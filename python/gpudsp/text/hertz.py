# SPDX-License-Identifier: GPL-3.0-or-later
"""Frequencies and rates as people write them."""

import math
import re

_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+))(?:[eE]([-+]?\d{1,4}))?\s*(\S*)", re.ASCII)
_UNIT = re.compile(r"([kmg]?)(?:hz|sps|s/s)?", re.IGNORECASE)
_POWERS = {"": 0, "k": 3, "m": 6, "g": 9}


def unit_power(unit: str) -> int | None:
    """The power of ten in `k`, `MHz` or `MS/s`, or None if that is no such unit."""
    match = _UNIT.fullmatch(unit)
    # These two are milli to some people and mega to others.
    if not match or unit in ("m", "mHz"):
        return None
    return _POWERS[match[1].lower()]


def parse_hertz(text: str, bare_power: int = 0) -> float:
    """The float nearest to `14.074M`, `-48 kHz` or `2e6`. A bare number is times 10^bare_power."""
    match = _QUANTITY.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))
    power = None if not match else unit_power(match[3]) if match[3] else bare_power
    if not match or power is None:
        raise ValueError(f"'{text}' is not a finite number of Hz; write it like 14.074M or 48000")
    # Scaling the text and not the float leaves one rounding.
    value = float(f"{match[1]}e{int(match[2] or 0) + power}")
    if math.isinf(value):
        raise ValueError(f"'{text}' is too large to be a number of Hz")
    return value
