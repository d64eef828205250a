# SPDX-License-Identifier: GPL-3.0-or-later
"""GPU signal processing blocks for GNU Radio."""

from .gpudsp_python import *  # noqa: F403
from .gpudsp_python import __version__ as __version__
from .readers import read_channels as read_channels
from .text.taps_file import read_taps as read_taps
