# SPDX-License-Identifier: GPL-3.0-or-later
"""Files from other people's instruments and programs, and the tools that come with them."""

import shutil
import subprocess
import sys

import filterbank_files
import launcher
import numpy as np
import pytest
from gnuradio import gpudsp

SOLAR_STOKES = "lofar/L63876_SAP000_B000_S0_P000_bf.h5"
MADE = "a/L000001_SAP000_B000_S0_P000_bf.h5"


@pytest.fixture(scope="module")
def tool(real_data):
    """Runs a script from the tools folder beside the data, and returns its result."""
    folder = real_data.parent / "tools"
    if not all((folder / name).exists() for name in ("make-lofar", "check-pulses")):
        pytest.skip(f"make-lofar and check-pulses are not in {folder}")

    def run(name, arguments, cwd):
        command = [sys.executable, folder / name, *arguments.split()]
        return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)

    return run


def test_a_2012_stokes_file_is_described(real_data):
    recording = gpudsp.describe(real_data / SOLAR_STOKES)
    found = recording.description
    assert (recording.format.channels, recording.format.sample_type) == (3904, "rf32")
    assert (recording.samples, recording.bits) == (3576, 32)
    assert (found.frequencies[0], found.frequencies[-1]) == (126.07421875e6, 173.71826171875e6)
    assert found.start_time.mjd() == pytest.approx(56161.43402777778, abs=1e-10)
    assert (found.source_name, found.product) == ("Sun", "I")
    assert recording.warnings, "its .raw is cut"


@pytest.mark.parametrize("command, dm", [("dedisperse", "--dm"), ("cdmt", "-d")])
def test_a_stokes_file_is_not_dedispersed(real_data, tmp_path, command, dm):
    message = launcher.fail(command, real_data / SOLAR_STOKES, dm, "1,1,1", "-o", tmp_path / "out")
    assert "voltages" in message
    assert list(tmp_path.iterdir()) == []


def test_a_2011_file_is_refused_naming_what_is_missing(real_data):
    with pytest.raises(RuntimeError, match="(?i)start"):
        gpudsp.describe(real_data / "lofar/L30042_SAP000_B000_S0_P000_bf.h5")


@pytest.mark.parametrize(
    "name, samples, channels, bits, total",
    [
        ("sigproc/28.fil", 5120, 336, 8, 219206550),
        ("sigproc/small.fil", 10, 336, 8, 431861),
        ("sigproc/parkes_1bit.fil", 4096, 832, 1, 1707422),
        ("sigproc/parkes_4bit.fil", 4096, 832, 4, 25658391),
    ],
)
def test_filterbank_files_are_described(real_data, name, samples, channels, bits, total):
    recording = gpudsp.describe(real_data / name)
    assert (recording.kind, recording.bits) == ("filterbank", bits)
    assert (recording.samples, recording.format.channels) == (samples, channels)
    stored = np.fromfile(real_data / name, np.uint8, offset=recording.data_offset)
    assert sum((stored >> shift & 2**bits - 1).sum() for shift in range(0, 8, bits)) == total


def test_cdmt_matches_the_original_programs_file(real_data, tool, tmp_path):
    recipe = "a --subbands 2 --samples 786432 --repeat 10 --first-mhz 148.4375 --seed 7 --dm 12.44"
    tool("make-lofar", recipe, tmp_path).check_returncode()
    launcher.succeed("cdmt", "-d", "12.44,1,1", "-b", 16, MADE, cwd=tmp_path)
    shutil.rmtree(tmp_path / "a")

    header, data = filterbank_files.read(tmp_path / "cdmt_cDM012.44_P000.fil")
    golden_header, golden = filterbank_files.read(real_data / "cdmt/golden_cDM012.44_P000.fil")
    assert header == golden_header
    assert data.shape == golden.shape == (61440, 1, 16)
    for ours, theirs in zip(data[:, 0].T, golden[:, 0].T, strict=True):
        assert np.corrcoef(ours, theirs)[0, 1] > 0.99
        assert ours.mean() == pytest.approx(theirs.mean(), abs=0.5)
        assert ours.std() == pytest.approx(theirs.std(), rel=0.03)


@pytest.mark.parametrize(
    "command, dm, dtype", [("dedisperse", "--dm", "int8"), ("cdmt", "-d", "float32")]
)
def test_independent_pulses_are_sharp_at_their_dm_and_not_at_zero(
    tool, tmp_path, command, dm, dtype
):
    recipe = f"a --subbands 4 --samples 524288 --dm 26.76 --dtype {dtype}"
    tool("make-lofar", recipe, tmp_path).check_returncode()
    launcher.succeed(command, MADE, dm, "0,26.76,2", "-o", "out", cwd=tmp_path)

    sharp = tool("check-pulses", "a/truth.json out_cDM026.76_P000.fil", tmp_path)
    smeared = tool("check-pulses", "a/truth.json out_cDM000.00_P000.fil", tmp_path)
    assert sharp.returncode == 0, sharp.stdout + sharp.stderr
    assert smeared.returncode == 1 and "pulses" in smeared.stdout
