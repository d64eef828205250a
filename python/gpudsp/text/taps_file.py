# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a filter's taps, one a line."""

import cmath
import os
import re
from collections.abc import Sequence

from .table import Row, Table, read_lines

_HEADINGS = {
    "index": re.compile(r"|[nk]|index|idx|sample|no\.?|number"),
    "imaginary": re.compile(r"im|q|imag(inary)?( part)?"),
    "tap": re.compile(
        r"[bchiwxy]|[bchwxy] ?[(\[][nk][)\]]|re|(\D*[ _-])?"
        r"(taps?|coef|[ck]oeff|values?|weights?|real|filter|fir|kernel|impulse|amplitude)\D*"
    ),
}
_COMMA_NUMBER = re.compile(r"([-+]?\d+),(\d+)([eE][-+]?\d+)?")


def read_taps(path: str | os.PathLike[str]) -> list[float] | list[complex]:
    """The taps in a text file: real, or complex as `0.1+0.2j` or under `real` and `imag` headings.

    Raises RuntimeError, naming the file and the line.
    """
    lines = read_lines(path)
    return _plain_taps(lines) or _tabulated_taps(Table(path, lines))


def _plain_taps(lines: Sequence[str]) -> list[float] | None:
    """A short cut, ten times as fast, for the long files that programs write."""
    numbers = [line for line in lines if line and not line.startswith("# ")]
    try:
        taps = list(map(float, numbers))
    except ValueError:
        return None
    return taps if all(map(cmath.isfinite, taps)) and "_" not in "".join(numbers) else None


def _tabulated_taps(table: Table) -> list[float] | list[complex]:
    header = table.take_header(lambda cells: "tap" in _columns(cells))
    if not table.rows:
        raise RuntimeError(f"{table.path}: the file holds no taps; write one number on each line")
    columns = _columns(header.cells) if header else ["tap"]
    if header and len(columns) > 1:
        if None in columns or len(set(columns)) < len(columns):
            raise table.fault(header, "the headings must be among index, tap, real and imag")
    elif table.separator == ",":
        table.rows = [Row(row.line, [",".join(row.cells)]) for row in table.rows]

    commas_are_decimal = len(columns) > 1 or _shows_decimal_commas(table.rows)
    taps: list[complex] = []
    first_index = None
    for row in table.rows:
        try:
            values = _values(row, columns, commas_are_decimal)
        except ValueError as error:
            advice = ". Start a title with #" if row is table.rows[0] and not header else ""
            raise table.fault(row, f"{error}{advice}") from None
        if "index" in values:
            first_index = values["index"] if first_index is None else first_index
            if values["index"] != first_index + len(taps):
                raise table.fault(row, "the index does not rise by 1; list every tap, in order")
        taps.append(values["tap"] + 1j * values.get("imaginary", 0))
    return taps if any(tap.imag for tap in taps) else [tap.real for tap in taps]


def _columns(headings: Sequence[str]) -> list[str | None]:
    return [
        next((name for name, words in _HEADINGS.items() if words.fullmatch(each.lower())), None)
        for each in headings
    ]


def _shows_decimal_commas(rows: Sequence[Row]) -> bool:
    """Whether `0,25` is one number here, and neither two of them nor a count of thousands."""
    cells = [row.cells[0].replace("\N{MINUS SIGN}", "-") for row in rows]
    if any("." in cell for cell in cells):
        return False
    parts = [match.groups() for match in map(_COMMA_NUMBER.fullmatch, cells) if match]
    return all(whole == "0" for whole, _, _ in parts) or any(
        whole == "-0"
        or exponent
        or (len(fraction) > 1 and fraction[0] == "0" and (whole == "0" or len(fraction) != 3))
        for whole, fraction, exponent in parts
    )


def _values(row: Row, columns: Sequence[str | None], commas: bool) -> dict[str | None, complex]:
    if len(row.cells) != len(columns):
        raise ValueError(
            f"the number of values is {len(row.cells)}, not {len(columns)}; write one tap on each "
            "line, a complex one like 0.1+0.2j"
        )
    pairs = zip(columns, row.cells, strict=True)
    return {name: _number(cell, commas) for name, cell in pairs if cell or name != "index"}


def _number(cell: str, commas_are_decimal: bool) -> complex:
    text = cell.replace("\N{MINUS SIGN}", "-")
    if commas_are_decimal and _COMMA_NUMBER.fullmatch(text):
        text = text.replace(",", ".")
    elif "," in text:
        raise ValueError(
            f"'{cell}' may be more than one number; write one tap on each line, with a decimal "
            "point, and a complex one like 0.1+0.2j"
        )
    try:
        # MATLAB writes i for j.
        value = complex(text[:-1] + "j" if text.endswith("i") else text)
    except ValueError:
        value = cmath.nan
    if not cmath.isfinite(value) or "_" in text or not any(map(str.isdigit, text)):
        raise ValueError(f"the tap '{cell}' is not a finite number; write it like -1.5e-3")
    return value
