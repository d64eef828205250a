# SPDX-License-Identifier: GPL-3.0-or-later
"""The checks of an output's name, before the work that fills it."""

import os
from collections.abc import Iterable


def require_creatable(path: str, overwrite: bool) -> None:
    """For a file that the command writes itself. The sinks check their own."""
    folder = os.path.dirname(path) or "."
    if not os.path.isdir(folder):
        raise RuntimeError(f"{path}: its folder does not exist; make it first")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise RuntimeError(f"{path}: its folder cannot be written in; choose another")
    for name in (path, f"{path}.part"):
        if os.path.isdir(name):
            raise RuntimeError(f"{name} is a folder; choose another name")
        if os.path.lexists(name) and not overwrite:
            raise RuntimeError(
                f"{name} already exists; choose another name, or allow overwriting (--overwrite)"
            )


def require_other_than_inputs(
    outputs: Iterable[str], inputs: Iterable[str | int], option: str = "-o"
) -> None:
    """Even --overwrite must not replace what is being read. An input may be a descriptor."""
    read = set(map(_identity, inputs)) - {None}
    for output in outputs:
        for name in (output, f"{output}.part"):
            if _identity(name) in read:
                raise ValueError(f"{name} is an input; give {option} another name")


def _identity(file: str | int) -> tuple[int, int] | None:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
