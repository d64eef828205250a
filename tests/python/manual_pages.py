# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the manual's pages: their fenced blocks, tables, headings and links."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCED = re.compile(
    r"^(?: *<!-- (?P<mark>[a-z ]+): (?P<note>.*) -->\n)?"
    r"(?P<indent> *)```(?P<language>.*)\n(?P<code>(?s:.*?))^(?P=indent)```$",
    re.MULTILINE,
)


class Block(NamedTuple):
    """A fenced block, and the comment `<!-- MARK: NOTE -->` on the line before it."""

    place: str
    language: str
    code: str
    mark: str | None
    note: str | None


def blocks(page):
    text = page.read_text()
    return [
        Block(
            f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}",
            match["language"],
            re.sub(f"(?m)^{match['indent']}", "", match["code"]),
            match["mark"],
            match["note"],
        )
        for match in _FENCED.finditer(text)
    ]


def prose(page):
    return _FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    found = []
    for heading in re.findall(r"(?m)^#+ (.*)", prose(page)):
        plain = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = sum(bool(re.fullmatch(rf"{plain}(-\d+)?", each)) for each in found)
        found.append(f"{plain}-{repeats}" if plain in found else plain)
    return found


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    return re.findall(r"\]\(([^)\s]+)\)", text) + re.findall(r'<img src="([^"]+)"', text)


def sections(page):
    """The text under each heading of the third level, or of the second where it has none."""
    parts = re.split(r"(?m)^#{2,3} (.*)\n", prose(page))
    return {
        title.replace("`", ""): text for title, text in zip(parts[1::2], parts[2::2], strict=True)
    }


def rows(text, first_heading):
    """The cells of each row, in every table whose first column has that heading."""
    found = []
    for table in re.findall(r"(?m)(?:^\|.*\n)+", text):
        head, _, *body = (
            [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]
            for line in table.splitlines()
        )
        assert all(len(row) == len(head) for row in body), f"a ragged table: {head}"
        found += body if head[0] == first_heading else []
    return found


def code_spans(text):
    return re.findall(r"`([^`]+)`", text)


def gpudsp_commands(script):
    """The arguments of each `gpudsp` command in a shell script."""
    commands = []
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars="|&;<>")
        lexer.whitespace_split = True
        words = None
        for word in lexer:
            if not word.strip("|&;<>"):
                words = None
            elif words is not None:
                words.append(word)
            elif re.fullmatch(r"(.*/bin/)?gpudsp", word):
                words = []
                commands.append(words)
    return commands


def missing_line(promised, printed):
    """The first promised line that is not among those printed, in order; or None."""
    lines = iter(printed.splitlines())
    for promise in filter(str.strip, promised.splitlines()):
        if not any(_agrees(promise, line) for line in lines):
            return promise
    return None


def _agrees(promise, line):
    """`...` is any text, and a number with decimals may be off by 1 in its last one."""
    parts = re.split(r"([-+]?\d+\.\d+)", " ".join(promise.split()))
    texts = [".*".join(map(re.escape, text.split("..."))) for text in parts[::2]]
    match = re.fullmatch(r"([-+]?(?<!\d)\d+(?:\.\d+)?)".join(texts), " ".join(line.split()))
    return match is not None and all(
        abs(float(found) - float(stated)) <= 1.001 * 10 ** -len(stated.partition(".")[2])
        for found, stated in zip(match.groups(), parts[1::2], strict=True)
    )
