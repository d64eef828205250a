# SPDX-License-Identifier: GPL-3.0-or-later
"""Channels for the channelizer, from the files that `gpudsp channelize` reads."""

import os
from typing import Any

from .gpudsp_python import channel, filter_taps
from .text.channel_file import ChannelEntry, read_channel_entries


def read_channels(path: str | os.PathLike[str], **settings: Any) -> list[Any]:
    """The channels in a list of frequency, rate and optional bandwidth, one a line.

    `settings` are keywords of `channel`, for what the file does not say. Raises RuntimeError,
    naming the file and the line.
    """
    if settings.get("taps") is not None and not isinstance(settings["taps"], filter_taps):
        settings["taps"] = filter_taps(settings["taps"])
    return [make_channel(entry, **settings) for entry in read_channel_entries(path)]


def make_channel(entry: ChannelEntry, **settings: Any) -> Any:
    if settings.get("taps") is None:
        widths = {"bandwidth": entry.bandwidth, "transition": entry.transition}
        settings |= {name: width for name, width in widths.items() if width}
    return channel(entry.frequency, entry.rate, **settings)
