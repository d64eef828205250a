# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a list of channels, one a line."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from .digits import decimal_mark, with_decimal_point
from .hertz import parse_hertz, unit_power
from .table import Row, Table, read_lines, starts_as_number

_HEADINGS = {
    "frequency": r"(cent(er|re)|channel|tuned?|rf)?freq(uency|uencies|uenz)?|cent(er|re)|fc?",
    "rate": r"(out(put)?|channel)?(samp(le|ling)?)?rates?|fs|sr",
    "bandwidth": r"(channel|filter)?(band)?widths?|bw|passband",
    "transition": r"transition(width)?",
    "label": r"|(channel|station)?(name|label|id|index|number|no)?|ch(an)?|n|call(sign)?|band|"
    r"comments?|notes?|remarks?|description|mode",
    # Passing over these, as over other columns of words, would drop what the user asked for.
    "unread": r"taps|analytic|real|offset|muted?|enabled?|attenuation(db)?",
}
_IN_HERTZ = ("frequency", "rate", "bandwidth", "transition")
_UNIT_IN_HEADING = re.compile(r"(.*?)(?:\bin\b)?[\s_/(\[]*([kmg]?(?:hz|sps|s/s))[)\]]?", re.I)
_NAME = re.compile(r"(?!(nan|inf(inity)?|null|none|na)$)[^\W\d_]{2}", re.IGNORECASE)
_LAYOUT = "write frequency,rate or frequency,rate,bandwidth, or name the columns in a header row"


class ChannelEntry(NamedTuple):
    """A channel as someone asked for it, in Hz. 0 leaves a width to be chosen."""

    origin: str
    frequency: float
    rate: float
    bandwidth: float = 0.0
    transition: float = 0.0


class _Column(NamedTuple):
    meaning: str
    power: int = 0


def read_channel_entries(path: str | os.PathLike[str]) -> list[ChannelEntry]:
    """Raises RuntimeError, naming the file and the line."""
    table = Table(path, read_lines(path))
    header = table.take_header(_is_header) or _commented_header(table)
    if not table.rows:
        raise RuntimeError(f"{table.path}: the file lists no channels; {_LAYOUT}")
    columns = _named_columns(table, header) if header else _unnamed_columns(table.rows)
    mark = decimal_mark(
        cell
        for row in table.rows
        for column, cell in zip(columns, row.cells, strict=False)
        if column.meaning in _IN_HERTZ
    )
    entries = []
    for row in table.rows:
        try:
            values = _values(row, columns, mark, table.separator)
        except ValueError as error:
            advice = ". Start a title with #" if not header and not _has_number(row) else ""
            raise table.fault(row, f"{error}{advice}") from None
        entries.append(ChannelEntry(table.place(row), **values))
    return entries


def _column(heading: str) -> _Column:
    match = _UNIT_IN_HEADING.fullmatch(heading)
    words, power = (match[1], unit_power(match[2])) if match else (heading, 0)
    letters = re.sub(r"[\W_]", "", words).lower()
    for meaning, pattern in _HEADINGS.items():
        if power is not None and re.fullmatch(pattern, letters):
            return _Column(meaning, power)
    return _Column("unknown")


def _is_header(cells: Sequence[str]) -> bool:
    return any(_column(cell).meaning in _IN_HERTZ for cell in cells)


def _has_number(row: Row) -> bool:
    return any(map(starts_as_number, row.cells))


def _commented_header(table: Table) -> Row | None:
    comment = table.comment_above_data()
    meanings = {_column(cell).meaning for cell in comment.cells} if comment else set()
    return comment if {"frequency", "rate"} <= meanings and "unknown" not in meanings else None


def _named_columns(table: Table, header: Row) -> list[_Column]:
    columns = [_column(cell) for cell in header.cells]
    for index, (heading, column) in enumerate(zip(header.cells, columns, strict=True)):
        numbers = any(
            starts_as_number(cell) for row in table.rows for cell in row.cells[index:][:1]
        )
        if column.meaning == "unread" or (column.meaning == "unknown" and numbers):
            raise table.fault(
                header,
                f"the column '{heading}' is not understood; remove it, or head it frequency, rate, "
                "bandwidth, transition or name, with a unit such as (MHz) if need be",
            )
    meanings = [column.meaning for column in columns]
    for meaning in _IN_HERTZ:
        if meanings.count(meaning) > 1:
            raise table.fault(header, f"two columns give the {meaning}; remove one")
        if meaning in ("frequency", "rate") and meaning not in meanings:
            raise table.fault(header, f"no column is headed {meaning}; add one")
    return columns


def _unnamed_columns(rows: Sequence[Row]) -> list[_Column]:
    """Frequency, rate and bandwidth, with names before or after them."""

    def cells(index: int) -> list[str]:
        return [cell for row in rows for cell in row.cells[index : index + 1] if cell]

    def holds_names(index: int) -> bool:
        return bool(cells(index)) and all(map(_NAME.match, cells(index)))

    meanings = ["label"] if holds_names(0) else []
    meanings += ["frequency", "rate"]
    meanings.append("label" if holds_names(len(meanings)) else "bandwidth")
    if any(map(_NAME.match, cells(len(meanings)))):
        meanings.append("label")
    return [_Column(meaning) for meaning in meanings]


def _values(
    row: Row, columns: Sequence[_Column], mark: str | None, separator: str
) -> dict[str, float]:
    if len(row.cells) > len(columns):
        raise ValueError(f"'{row.cells[-1]}' lies beyond the last column; {_LAYOUT}")
    if row.cells[0].lower() in ("total", "sum"):
        raise ValueError("a spreadsheet's total is not a channel; remove the row")
    values = {}
    for (meaning, power), cell in zip(columns, row.cells, strict=False):
        if meaning not in _IN_HERTZ or not cell:
            continue
        if separator in ", " and meaning != "frequency" and re.match(r"0\d", cell):
            raise ValueError(
                f"'{cell}' looks like the end of the number before it; write numbers with a "
                "decimal point and no thousands separator"
            )
        try:
            # Semicolons come from countries where a point separates thousands.
            plain = with_decimal_point(cell, mark, power != 0, doubt_points=separator == ";")
            values[meaning] = parse_hertz(plain, power)
        except ValueError as error:
            raise ValueError(f"the {meaning} {error}") from None
    for meaning in ("frequency", "rate"):
        if meaning not in values:
            raise ValueError(f"the {meaning} is missing; {_LAYOUT}")
    return values
