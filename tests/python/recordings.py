# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the recording source, and decodes what it puts out without the module's help."""

import os
import subprocess
from collections import namedtuple
from pathlib import Path

import flowgraphs
import numpy as np
import pmt
import pytest
import telescope_files
from gnuradio import gpudsp
from stored_voltages import unpack

Read = namedtuple("Read", "values source description")


def saved(folder, *contents):
    """Paths with no extension that could tell the format."""
    paths = [folder / f"file{index}" for index in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return paths if len(paths) > 1 else paths[0]


def decoded(sink):
    """As [time][channel][polarisation], with zeros where the tags say that samples are lost."""
    layout, raw = sink.format, sink.bytes()
    if layout.bits < 8:
        numbers = unpack(raw, layout.bits).astype(int)
    else:
        numbers = raw.view(flowgraphs.VALUE_TYPES[layout.sample_type[1:]])
    if layout.sample_type[1] == "u" and sink.description().product == "voltages":
        numbers = telescope_files.vdif_voltages(numbers.reshape(-1, 1), layout.bits)
    values = numbers.astype(np.float32).reshape(-1)
    values = values.view(np.complex64) if layout.is_complex else values
    if layout.channel_major:
        values = values.reshape(-1, layout.channels, layout.polarisations)
    else:
        values = values.reshape(-1, layout.polarisations, layout.channels).swapaxes(1, 2)
    for tag in sink.tags("gpudsp_lost"):
        items, channel, channels, *alone = pmt.to_python(tag.value)
        first, end = tag.offset * layout.instants, (tag.offset + items) * layout.instants
        assert end <= len(values)
        values[first:end, channel : channel + channels, alone or slice(None)] = 0
    return values


def read(paths, most_items=None, **arguments):
    source = gpudsp.recording_source(paths, **arguments)
    if most_items:
        source.set_max_noutput_items(most_items)
    sink = flowgraphs.collect(source)
    values = decoded(sink)
    assert len(values) == source.samples() == source.samples_done()
    return Read(values, source, sink.description())


def seconds_after_start(description):
    return description.start_time.seconds_since(gpudsp.timestamp(telescope_files.START_SECONDS))


def warnings(path):
    return "\n".join(gpudsp.describe(path).warnings)


def run_baseband(*arguments):
    python = os.environ.get("GPUDSP_BASEBAND_PYTHON")
    if not python:
        pytest.skip("GPUDSP_BASEBAND_PYTHON does not name a Python that imports baseband")
    script = Path(__file__).with_name("with_baseband.py")
    subprocess.run([python, "-I", script, *map(str, arguments)], check=True, timeout=200)
