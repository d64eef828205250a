# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps a pipeline's outputs off its inputs, and gives them their final names together."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from gnuradio import gpudsp

_library = gpudsp.gpudsp_python
# The library has one log of inputs and one list of unnamed files for the whole process.
_ONE_AT_A_TIME = threading.RLock()
_OUTPUT = "the output (-o)"

# Files that are complete and still end in .part, in a form that can be sent to another process.
Unnamed = list[Any]


@contextmanager
def files_read(protect: bool = True) -> Iterator[list[str]]:
    """No output may replace a file that the library opens meanwhile. The list then has them all.

    With `protect`, that lasts until the enclosing `files_read` ends. Every pipeline runs in one.
    """
    paths: list[str] = []
    with _ONE_AT_A_TIME:
        _library._open_input_log()
        try:
            yield paths
        finally:
            paths += _library._close_input_log(protect)


def protect(inputs: Iterable[str]) -> None:
    """Counts files as read that the library does not open, or has not opened yet."""
    for path in inputs:
        _library._note_input(path)


def require_other_than_inputs(outputs: Iterable[str], what: str = _OUTPUT) -> None:
    """Even with overwrite. The sinks refuse the same, but only once the work has begun."""
    for output in outputs:
        _library._require_other_than_inputs(output, what)


def require_creatable(outputs: Sequence[str], overwrite: bool, what: str = _OUTPUT) -> None:
    """Refuses at once what would otherwise be refused only after slow work."""
    require_other_than_inputs(outputs, what)
    for path in outputs:
        folder = os.path.dirname(path) or "."
        if not os.path.isdir(folder):
            raise RuntimeError(f"{path}: the folder {folder} does not exist; make it first")
        if not os.access(folder, os.W_OK | os.X_OK):
            raise RuntimeError(f"{path}: its folder cannot be written in; choose another")
        for name in (path, f"{path}.part"):
            if os.path.isdir(name):
                raise RuntimeError(f"{name} is a folder; choose another name")
            if os.path.lexists(name) and not overwrite:
                raise RuntimeError(f"{name} already exists; use another name, or add --overwrite")


def begin_file(path: str, overwrite: bool) -> Any:
    """PATH.part, locked, with append(), rewrite_start() and complete()."""
    return _library._output_file(path, overwrite)


@contextmanager
def named_together() -> Iterator[None]:
    """Files that are completed meanwhile stay .part until the end. After a failure they all do."""
    with left_unnamed():
        yield
        _library._name_held_files()


@contextmanager
def left_unnamed() -> Iterator[Unnamed]:
    """Files that are completed meanwhile stay .part. The list then has them, for `name_all`."""
    files: Unnamed = []
    _library._hold_final_names()
    try:
        yield files
    finally:
        files += _library._release_final_names()


def name_all(files: Sequence[Any]) -> None:
    _library._give_final_names(files)
