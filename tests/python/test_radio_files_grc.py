# SPDX-License-Identifier: GPL-3.0-or-later
"""The IQ source and the SigMF sink in flowgraphs that GNU Radio Companion generates."""

import sys

import pytest
from canvases import Canvas, succeed
from gnuradio import gpudsp
from radio_files import noise, wav

FRAMES = noise((500, 2), "<i2")


@pytest.fixture
def copier(tmp_path):
    (tmp_path / "in.wav").write_bytes(wav(bytes(FRAMES)))
    canvas = Canvas(tmp_path)
    canvas.chain(
        canvas.add("gpudsp_iq_source", path=tmp_path / "in.wav", output_type="rs16", channel=1),
        canvas.add("gpudsp_sigmf_sink", path=tmp_path / "out", sample_type="rs16", center_freq=7e6),
    )
    return canvas


def test_generated_python_copies_a_channel(copier, tmp_path):
    succeed(sys.executable, copier.generate())
    assert (tmp_path / "out.sigmf-data").read_bytes() == FRAMES[:, 1].tobytes()
    found = gpudsp.describe(tmp_path / "out").description
    assert (found.sample_rate, found.frequencies) == (48000, [7e6])
