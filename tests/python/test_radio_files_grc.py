# SPDX-License-Identifier: GPL-3.0-or-later
"""The IQ source and the SigMF sink in flowgraphs that GNU Radio Companion generates."""

import sys

import pytest
from gnuradio import gpudsp
from radio_files import noise, wav
from test_grc import ROOT, Canvas, platform, succeed  # noqa: F401

FRAMES = noise((500, 2), "<i2")


@pytest.fixture
def copier(platform, tmp_path):  # noqa: F811
    (tmp_path / "in.wav").write_bytes(wav(bytes(FRAMES)))
    canvas = Canvas(platform, "", tmp_path)
    canvas.flowgraph.options_block.params["run_options"].set_value("run")
    canvas.chain(
        canvas.add("gpudsp_iq_source", path=tmp_path / "in.wav", output_type="rs16", channel=1),
        canvas.add("gpudsp_sigmf_sink", path=tmp_path / "out", sample_type="rs16", center_freq=7e6),
    )
    return canvas


def test_generated_python_copies_a_channel(copier, platform, tmp_path):  # noqa: F811
    assert copier.faults() == []
    platform.Generator(copier.flowgraph, str(tmp_path)).write()
    succeed(sys.executable, tmp_path / "generated.py")
    assert (tmp_path / "out.sigmf-data").read_bytes() == FRAMES[:, 1].tobytes()
    found = gpudsp.describe(tmp_path / "out").description
    assert (found.sample_rate, found.frequencies) == (48000, [7e6])
