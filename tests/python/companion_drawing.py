# SPDX-License-Identifier: GPL-3.0-or-later
"""Lays flowgraphs out with GNU Radio Companion's own drawing code, which needs a display.

companion_drawing.py measure FILE...    prints each one's boxes and wires as JSON
companion_drawing.py draw FILE PICTURE  draws its connected blocks
"""

import json
import math
import sys
from pathlib import Path
from unittest import mock

import cairo
import gi

gi.require_version("Gtk", "3.0")
gi.require_version("PangoCairo", "1.0")

from gi.repository import Gtk  # noqa: E402
from gnuradio import gr  # noqa: E402
from gnuradio.grc.gui.Platform import Platform  # noqa: E402

MARGIN = 8
ZOOM = 1.5
APPLICATION = Gtk.Application()  # a canvas asks it for its windows


def load(platform, path):
    # The context menu needs Companion's main window.
    with mock.patch("gnuradio.grc.gui.canvas.flowgraph._ContextMenu"):
        flowgraph = platform.make_flow_graph(path)
    flowgraph.rewrite()
    flowgraph.validate()
    return flowgraph


def paint(flowgraph, elements, context):
    flowgraph._elements_to_draw = elements
    flowgraph.create_labels(context)
    flowgraph.create_shapes()
    for element in elements:
        for part in [element.draw, *([element.draw_comment] if element.is_block else [])]:
            context.save()
            part(context)
            context.restore()


def lay_out(flowgraph, blocks, zoom=1):
    """The boxes of blocks and of their comments, by name."""
    unused = cairo.Context(cairo.RecordingSurface(cairo.CONTENT_ALPHA, None))
    unused.scale(zoom, zoom)  # which changes the widths of text
    paint(flowgraph, [*blocks, *flowgraph.connections], unused)
    boxes = {block.name: block.get_extents() for block in blocks}
    for block in blocks:
        if block.comment:
            boxes[f"{block.name}'s comment"] = block.get_extents_comment()
    return boxes


def measure(flowgraph):
    boxes = lay_out(flowgraph, flowgraph.blocks)
    wires = []
    for wire in flowgraph.connections:
        x, y = wire.coordinate
        wires.append(
            {
                "ends": [[end.parent.name, end.name] for end in (wire.source_port, wire.sink_port)],
                "points": [(x + dx, y + dy) for _, (dx, dy) in wire._line_path_cr.copy_path_flat()],
            }
        )
    return {"boxes": boxes, "wires": wires}


def draw(flowgraph, picture, blocks):
    lefts, tops, rights, bottoms = zip(*lay_out(flowgraph, blocks, ZOOM).values(), strict=True)
    left, top = min(lefts) - MARGIN, min(tops) - MARGIN
    size = (
        math.ceil(ZOOM * (max(ends) + MARGIN - start))
        for start, ends in ((left, rights), (top, bottoms))
    )
    surface = cairo.ImageSurface(cairo.FORMAT_RGB24, *size)
    context = cairo.Context(surface)
    context.set_source_rgb(1, 1, 1)
    context.paint()
    context.scale(ZOOM, ZOOM)
    context.translate(-left, -top)
    paint(flowgraph, [*blocks, *flowgraph.connections], context)
    surface.write_to_png(picture)


def start_companion():
    from gnuradio.grc.gui import Actions  # only importable after Platform

    for action in vars(Actions).values():
        if isinstance(action, Actions.Action) and action.preference_name:
            action.set_active(bool(action.default))
    parts = (gr.major_version(), gr.api_version(), gr.minor_version())
    platform = Platform(
        version=gr.version(), version_parts=parts, prefs=gr.prefs(), install_prefix=gr.prefix()
    )
    platform.build_library()
    return platform


def main(action, *paths):
    platform = start_companion()
    if action == "measure":
        print(json.dumps({Path(path).stem: measure(load(platform, path)) for path in paths}))
    else:
        flowgraph = load(platform, paths[0])
        draw(flowgraph, paths[1], [block for block in flowgraph.blocks if any(block.ports())])


if __name__ == "__main__":
    main(*sys.argv[1:])
