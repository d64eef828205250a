# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a benchmark's flowgraph, and leaves none running after a failure or Ctrl-C."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def raise_if_failed(block: Any) -> None:
    if message := block.error():
        raise RuntimeError(message)


@contextmanager
def running(flowgraph: Any, *ours: Any) -> Iterator[None]:
    """Starts it, and afterwards stops it and raises the error of any of those blocks."""
    flowgraph.handle_sigint = False  # or its wait() would take Ctrl-C for the stream's end
    try:
        flowgraph.start()
        yield
    finally:
        flowgraph.stop()
        flowgraph.wait()
    for block in ours:
        raise_if_failed(block)
