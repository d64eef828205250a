# SPDX-License-Identifier: GPL-3.0-or-later
"""Cuts a text file into rows of cells, whichever editor or spreadsheet saved it."""

import codecs
import csv
import io
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

# Of those on equally many lines the first wins, because a comma may also be a decimal mark.
_SEPARATORS = "\t;|,:"
_SPACES = " "
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*', re.IGNORECASE)
# A spreadsheet puts these where a value is missing, so they must not pass for comments.
_NOT_AN_ERROR = r"(?!N/A|NV\b|DIV/0!|[A-Z]+[!?](?:[\",;\t]|$))"
_COMMENT_LINE = re.compile(rf'\s*"?(?:#{_NOT_AN_ERROR}|//|%)+')
_QUOTED = re.compile(r'"[^"]*"')
_QUOTED_OR_COMMENT = re.compile(rf'("[^"]*")|(?:#(?!\d){_NOT_AN_ERROR}|\s(?://|%\s)).*')
_SPACED_CELL = re.compile(
    r'"([^"]*)"|([^ \t]+(?:[ \t]+(?:[(\[]\S+[)\]]|[kMG]?(?:Hz|sps|S/s)|[kMG])(?!\S))?)'
)
_NUMBER_START = re.compile(r"[-+\N{MINUS SIGN}.,( ]*\d")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table:
    """The rows of a file, without comments, blank rows, or empty cells at a row's end."""

    def __init__(self, path: str | os.PathLike[str], content: Sequence[str]) -> None:
        self.path = os.fspath(path)
        self._comments: list[tuple[int, str]] = []
        lines: list[tuple[int, str]] = []
        declared = None
        for number, text in enumerate(content, start=1):
            if not lines and (match := _DECLARED_SEPARATOR.fullmatch(text)):
                declared = match[1]
            elif match := _COMMENT_LINE.match(text):
                self._comments.append((number, text[match.end() :]))
            elif text.strip():
                lines.append((number, _without_comment(text)))
        self.separator = declared or _commonest_separator([text for _, text in lines])
        rows = (self._split(number, text) for number, text in lines)
        self.rows = [row for row in rows if row.cells]

    def fault(self, row: Row, cause: str) -> RuntimeError:
        return RuntimeError(f"{self.place(row)}: {cause}")

    def place(self, row: Row) -> str:
        return f"{self.path}, line {row.line}"

    def take_header(self, is_header: Callable[[Sequence[str]], bool]) -> Row | None:
        """Removes the header and any titles above it. Other rows stay, to be refused as data."""
        found = None
        for index, row in enumerate(self.rows):
            if starts_as_number(row.cells[0]) or sum(map(starts_as_number, row.cells)) > 1:
                break
            if is_header(row.cells):
                found = index
        if found is None:
            return None
        header = self.rows[found]
        del self.rows[: found + 1]
        return header

    def comment_above_data(self) -> Row | None:
        """The last comment before the first row, which is where NumPy puts a header."""
        above = [each for each in self._comments if self.rows and each[0] < self.rows[0].line]
        if not above:
            return None
        number, text = above[-1]
        separator = next((each for each in _SEPARATORS if each in text), _SPACES)
        return Row(number, _cells(text.replace('"', ""), separator))

    def _split(self, number: int, text: str) -> Row:
        try:
            return Row(number, _cells(text, self.separator))
        except csv.Error:
            cause = "its cells cannot be told apart; close each quote, and end the cell there"
            raise self.fault(Row(number, []), cause) from None


def starts_as_number(cell: str) -> bool:
    return _NUMBER_START.match(cell) is not None


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    try:
        with open(path, "rb") as file:
            start = file.peek()
            wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            if b"\0" in start and not wide:
                raise RuntimeError(f"{path}, line 1: this is not text; save it as UTF-8 text")
            # Bytes of other encodings are harmless in names and comments, and refused in numbers.
            text = io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig", errors="replace")
            return text.read().rstrip("\x1a").split("\n")
    except OSError as error:
        raise RuntimeError(f"{path}: cannot be read: {error.strerror}") from None


def _without_comment(text: str) -> str:
    if "#" not in text and "//" not in text and "%" not in text:
        return text
    return _QUOTED_OR_COMMENT.sub(lambda match: match[1] or "", text)


def _commonest_separator(lines: Sequence[str]) -> str:
    sample = [_QUOTED.sub("0", line).strip() for line in lines[:1000]]
    sample = [line for line in sample if re.search(r"\d", line)] or sample
    # Tabs beside another separator only line the columns up.
    sample = [re.sub(r"(?<=[,;|])\s+", "", line) for line in sample]
    counts = {each: sum(each in line for line in sample) for each in _SEPARATORS}
    commonest = max(counts, key=counts.__getitem__)
    return commonest if 2 * counts[commonest] >= len(sample) else _SPACES


def _cells(text: str, separator: str) -> list[str]:
    text = text.rstrip(",; \t")
    if separator == _SPACES:
        cells = [quoted or plain for quoted, plain in _SPACED_CELL.findall(text)]
    elif '"' in text:
        if text.count('"') % 2:
            raise csv.Error
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    else:
        cells = text.split(separator)
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells
