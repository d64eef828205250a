# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that say where and how the work is done, which several commands share."""

import re

from .parser import Group, Parser
from .values import byte_size


def add_device(parser: Parser) -> None:
    parser.add("--device", str, "auto (the default: a GPU if there is one), cpu, cuda or cuda:N")


def add_survey(parser: Parser) -> None:
    add = parser.group("where the work is done")
    add(
        "--device",
        str,
        "auto (the default: a GPU if there is one), cpu, cuda or cuda:N; a list such as "
        "cuda:0,cuda:1 starts a process for each",
    )
    add(
        "--shard I/N",
        _shard,
        "make share I, counted from 0, of N; auto asks Slurm or mpirun (default: make all)",
    )
    add("--resume", bool, "make only the files that are not complete")
    add_gpu_memory(parser)


def add_gpu_memory(parser: Parser) -> None:
    parser.add(
        "--gpu-memory SIZE",
        byte_size,
        "the most to use, in binary units such as 512M or 1.5GiB "
        "(default: 4G, or as much more as the job needs)",
    )


def add_precision(add: Group, auto_means: str) -> None:
    add(
        "--precision",
        ("auto", "single", "half"),
        f"of coherent dedispersion on a GPU; auto is half {auto_means}",
    )


def add_overwrite(parser: Parser) -> None:
    parser.add("--overwrite", bool, "replace existing files")


def _shard(text: str) -> tuple[int, int] | str:
    if match := re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text):
        return int(match[1]), int(match[2])
    if text != "auto":
        raise ValueError(f"'{text}' is neither auto nor I/N, like 0/4 for the first of four")
    return text
