# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells decimal marks from thousands separators, by all the numbers of a file together."""

import re
from collections.abc import Iterable

_DIGITS = re.compile(r"([-+\N{MINUS SIGN}]?)([\d.,]*)(.*)", re.DOTALL)
_PLAIN_GROUPS = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}_](?=\d{3}(?!\d))")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN_WITH = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?"),
}


def decimal_mark(numbers: Iterable[str]) -> str | None:
    """The mark of the first number that can be read in only one way, if there is one."""
    for number in numbers:
        digits = _parts(number)[1]
        marks = [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]
        if len(marks) == 1:
            return marks[0]
    return None


def with_decimal_point(number: str, mark: str | None, scaled: bool, doubt_points: bool) -> str:
    """Drops thousands separators and makes the mark a point. Raises ValueError where in doubt.

    `scaled` says that a heading gives the number a unit such as MHz. `doubt_points` says that
    48.000 may be 48000 unless `mark` is known.
    """
    sign, digits, rest = _parts(number)
    if _EITHER_WAY.fullmatch(digits) and digits[-4] != mark:
        whole_hertz = not scaled and not rest
        # Other numbers' marks are no proof that 14.074M means 14074M.
        doubt = not whole_hertz if mark else "," in digits or (doubt_points and whole_hertz)
        if doubt:
            raise ValueError(
                f"'{number}' may have a decimal mark or a thousands separator; write "
                f"{sign}{digits[:-4]}{mark or '.'}{digits[-3:]}0{rest} or "
                f"{sign}{digits[:-4]}{digits[-3:]}{rest}"
            )
    if mark is None:
        return sign + digits + rest
    if not _WRITTEN_WITH[mark].fullmatch(digits):
        raise ValueError(
            f"'{number}' is not a number with '{mark}' for its decimal mark, as others here are; "
            "write them all with one decimal point"
        )
    return sign + digits.replace("," if mark == "." else ".", "").replace(",", ".") + rest


def _parts(number: str) -> tuple[str, str, str]:
    match = _DIGITS.fullmatch(_PLAIN_GROUPS.sub("", number))
    assert match
    return match[1], match[2], match[3]
