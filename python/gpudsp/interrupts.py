# SPDX-License-Identifier: GPL-3.0-or-later
"""Flowgraphs for code that must know when it was interrupted."""

from typing import Any

from gnuradio import gr


def interruptible_flowgraph() -> Any:
    """Its wait() raises on Ctrl-C, where GNU Radio's returns as if the stream had ended.

    The caller then stops it, and waits again.
    """
    flowgraph = gr.top_block()
    flowgraph.handle_sigint = False
    return flowgraph
