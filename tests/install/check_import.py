# SPDX-License-Identifier: GPL-3.0-or-later
"""Fails unless Python finds the module in the given prefix. A copy beside GNU Radio comes first."""

import importlib.util
import sys
from pathlib import Path

prefix = Path(sys.argv[1]).resolve()
module = importlib.util.find_spec("gnuradio.gpudsp")
if module is None:
    sys.exit(f"Python does not find the module in {prefix}; build it first")
found = Path(module.origin).resolve().parent
if not found.is_relative_to(prefix):
    sys.exit(f"The tests would import {found} in place of this build; uninstall that copy first")
