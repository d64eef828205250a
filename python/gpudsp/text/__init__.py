# SPDX-License-Identifier: GPL-3.0-or-later
"""Readers of the text that people type or save from spreadsheets: numbers, taps, channel lists."""
