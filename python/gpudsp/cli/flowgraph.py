# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a chain of blocks to its end."""

import threading
from collections.abc import Sequence
from typing import Any

from gnuradio import gr

from .progress import Progress

_POLL_SECONDS = 0.1


def run_chain(blocks: Sequence[Any], progress: Progress) -> None:
    """Connects the blocks in order, source first, and raises RuntimeError if the run fails."""
    flowgraph = gr.top_block()
    flowgraph.connect(*blocks)
    finished = threading.Event()

    def wait() -> None:
        flowgraph.wait()
        finished.set()

    # Python handles signals in the main thread alone, so another does the waiting.
    waiter = threading.Thread(target=wait, daemon=True)
    try:
        flowgraph.start()
        waiter.start()
        while not finished.wait(_POLL_SECONDS):
            progress.show(blocks[0])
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
