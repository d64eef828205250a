# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a flowgraph to its end."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from gnuradio import gr

from .process import interrupt_deferred, unhurried
from .progress import Progress

_POLL_SECONDS = 0.05


def run_chain(blocks: Sequence[Any], progress: Progress) -> bool:
    """Connects the blocks in order, source first, and runs them as `run_flowgraph` does."""
    flowgraph = gr.top_block()
    flowgraph.connect(*blocks)
    return run_flowgraph(flowgraph, blocks, progress)


def run_flowgraph(
    flowgraph: Any, blocks: Sequence[Any], progress: Progress, live: bool = False
) -> bool:
    """Runs connected blocks, the source first among them, and raises RuntimeError if that fails.

    An interrupt is how a live capture ends, so its files are completed. Returns whether there was
    an interrupt that left complete files; any other raises KeyboardInterrupt.
    """
    source = blocks[0]
    finished = threading.Event()

    def wait() -> None:
        flowgraph.wait()
        finished.set()

    # Python handles signals in the main thread alone, so another does the waiting.
    waiter = threading.Thread(target=wait, daemon=True)
    try:
        with interrupt_deferred() as interrupt, unhurried() if live else nullcontext():
            flowgraph.start()
            waiter.start()
            while not finished.wait(_POLL_SECONDS):
                if interrupt.is_set():
                    if not live or source.samples_done() == 0:
                        raise KeyboardInterrupt
                    source.end_stream()
                progress.show(source)
    except BaseException:
        flowgraph.stop()
        if waiter.is_alive():
            waiter.join()
        flowgraph.wait()
        raise
    finally:
        progress.clear()
    waiter.join()

    for block in blocks:
        if message := block.error():
            raise RuntimeError(message)
    return interrupt.is_set()
