# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line as a user meets it: statuses, streams, messages, and the smaller commands."""

import fcntl
import json
import os
import pty
import re
import signal
import struct
import termios
from pathlib import Path

import numpy as np
import pytest
from gnuradio import gpudsp
from gnuradio.gpudsp.cli import values
from gnuradio.gpudsp.plot import waterfall
from launcher import attempt, running, succeed, wait_for_a_file

RATE = 195312.5
DM = 26.76
PERIOD = 0.02048
# Enough work that a run is still going when the test looks, on any machine.
LONG_JOB = ["--dm", "0,0.01,400", "--decimate", 64, "--scale-interval", 16, "--device", "cpu"]


def assert_refused(result, status, phrase):
    assert result.returncode == status, result.stderr
    assert phrase in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert result.stdout == ""


def write_filterbank(path, spectra, bits=None, foff=-1.0):
    """Spectra of 1 ms, as [time][IF][channel], from 400 MHz."""

    def text(word):
        return struct.pack("<i", len(word)) + word.encode()

    _, nifs, nchans = spectra.shape
    integers = {"nchans": nchans, "nifs": nifs, "nbits": bits or 8 * spectra.itemsize}
    reals = {"tstart": 60000.0, "tsamp": 1e-3, "fch1": 400.0, "foff": foff}
    header = b"".join(text(key) + struct.pack("<i", value) for key, value in integers.items())
    header += b"".join(text(key) + struct.pack("<d", value) for key, value in reals.items())
    path.write_bytes(text("HEADER_START") + header + text("HEADER_END") + spectra.tobytes())
    return path


def read_waterfall(path, start=0, duration=None, dm=0, period=None):
    return waterfall.read_waterfall(str(path), start=start, duration=duration, dm=dm, period=period)


def peak_time(picture):
    left, right = picture.seconds
    return left + (right - left) * (picture.profile.argmax() + 0.5) / len(picture.profile)


@pytest.fixture(scope="module")
def observation(tmp_path_factory):
    pulsar = ["--dm", DM, "--period", PERIOD, "--amplitude", 1.5]
    folder = tmp_path_factory.mktemp("observation")
    result = succeed("simulate", "-o", folder, "--duration", 2, "--subbands", 2, *pulsar)
    return Path(result.stdout.strip())


@pytest.fixture(scope="module")
def long_observation(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    return succeed("simulate", "-o", folder, "--duration", 60, "--subbands", 2).stdout.strip()


@pytest.fixture(scope="module")
def before_and_after(observation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("filterbanks")
    succeed("dedisperse", observation, "--dm", f"0,{DM},2", "-o", folder / "x")
    return sorted(folder.glob("*.fil"))


class TestUsage:
    @pytest.mark.parametrize(
        "name",
        [
            "dedisperse",
            "join",
            "cdmt",
            "channelize",
            "offsets",
            "interferogram",
            "simulate",
            "info",
            "plot",
            "bench",
        ],
    )
    def test_help_goes_to_standard_output(self, name):
        assert succeed(name, "--help").stdout.startswith(f"usage: gpudsp {name}")

    def test_version(self):
        assert succeed("--version").stdout == f"gpudsp {gpudsp.__version__}\n"

    def test_a_command_is_required(self):
        assert_refused(attempt(), 2, "COMMAND")

    @pytest.mark.parametrize(
        ("arguments", "phrase"),
        [
            ("--dm 1,2", "START,STEP,COUNT"),
            ("--dm nan", "finite"),
            ("--dm 1,1,0", "count"),
            ("--dm 1,0,3", "step"),
            ("--channels 6", "power of two"),
            ("--channels 99999999999", "--channels"),
            ("--decimate -2", "at least 1"),
            ("--bits 3", "--bits"),
            ("--start -1e-3", "negative"),
            ("--duration 2e-5", "too few for one spectrum"),
            ("--gpu-memory lots", "--gpu-memory"),
            ("--device gpu", "device 'gpu'"),
            ("--dm 100 --overlap 16", "overlap"),
        ],
    )
    def test_bad_options_give_status_2(self, observation, tmp_path, arguments, phrase):
        result = attempt(
            "dedisperse", observation, "--dm", 1, "-o", tmp_path / "x", *arguments.split()
        )
        assert_refused(result, 2, phrase)
        assert list(tmp_path.iterdir()) == []

    def test_missing_files_and_devices_give_status_1(self, observation, tmp_path):
        def dedisperse(path, prefix, *arguments):
            return attempt("dedisperse", path, "--dm", 1, "-o", tmp_path / prefix, *arguments)

        assert_refused(dedisperse(tmp_path / "absent.h5", "x"), 1, "absent.h5")
        assert_refused(dedisperse(observation, "nowhere/x"), 1, "nowhere")
        assert_refused(dedisperse(observation, "x", "--device", "cuda:99"), 1, "cuda:99")

    @pytest.mark.parametrize(
        ("text", "size"), [("1G", 2**30), ("512m", 2**29), ("1.5GiB", 3 * 2**29), ("4096", 4096)]
    )
    def test_memory_sizes_are_binary(self, text, size):
        assert values.byte_size(text) == size

    @pytest.mark.parametrize("text", ["150M", "150e6", "0.15GHz", "150000 kHz"])
    def test_frequencies_take_prefixes(self, text):
        assert values.positive_hertz(text) == 150e6


class TestDedisperse:
    def test_closing_line_gives_the_device_and_the_speed(self, observation, tmp_path, device):
        arguments = ["--dm", 1, "-o", tmp_path / "x", "--device", device]
        result = succeed("dedisperse", observation, *arguments)
        assert result.stdout == ""
        assert re.search(rf"2 s of data .* on {device}.*, [\d.]+x real time\n$", result.stderr)

    def test_dm_steps_are_decimal_and_may_be_negative(self, observation, tmp_path):
        succeed("dedisperse", observation, "--dm", "-0.1,0.1,5", "--refdm", "-o", tmp_path / "x")
        dms = [gpudsp.describe(path).description.dms[0] for path in tmp_path.glob("*.fil")]
        assert sorted(dms) == [-0.1, 0, 0.1, 0.2, 0.3]

    def test_seconds_round_to_the_nearest_sample(self, observation, tmp_path):
        span = ["--start", 1000.6 / RATE, "--duration", 4999.6 / RATE]
        succeed("dedisperse", observation, "--dm", 0, "--channels", 1, *span, "-o", tmp_path / "x")
        written = gpudsp.describe(tmp_path / "x_cDM000.00_P000.fil")
        assert written.samples == 5000
        skipped = (written.description.start_time.mjd() - 60000) * 86400 * RATE
        assert skipped == pytest.approx(1001 - 0.5, abs=0.2)

    def test_overwriting_must_be_asked_for(self, observation, tmp_path):
        output = tmp_path / "x_cDM001.00_P000.fil"
        output.write_text("precious")
        command = ["dedisperse", observation, "--dm", 1, "-o", tmp_path / "x"]
        assert_refused(attempt(*command), 1, "overwrite")
        assert output.read_text() == "precious"
        succeed(*command, "--overwrite")
        assert gpudsp.describe(output).samples == 2 * RATE // 8

    def test_matplotlib_is_not_imported(self, observation, tmp_path):
        arguments = ["dedisperse", observation, "--dm", 1, "-o", tmp_path / "x"]
        result = attempt(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
        imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
        assert "argparse" in imported
        assert "matplotlib" not in imported

    def test_a_terminal_gets_a_progress_bar(self, long_observation, tmp_path):
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        arguments = ["dedisperse", long_observation, *LONG_JOB, "-o", tmp_path / "x"]
        with open(screen, "rb", buffering=0) as drawn, running(*arguments, stderr=terminal):
            os.close(terminal)
            shown = b""
            while b" s of data" not in shown:
                shown += drawn.read(4096)
        assert re.search(rb"\d+%\|.*\| [\d.]+ of 60.0 s of data", shown)

    @pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
    def test_an_interrupt_leaves_only_part_files(self, long_observation, tmp_path, stop):
        with running("dedisperse", long_observation, *LONG_JOB, "-o", tmp_path / "x") as process:
            wait_for_a_file(process, tmp_path, "*.fil.part")
            process.send_signal(stop)
            _, errors = process.communicate(timeout=60)
        assert process.returncode == 130
        assert "interrupted" in errors
        assert "Traceback" not in errors
        assert {path.suffix for path in tmp_path.iterdir()} == {".part"}


class TestSimulate:
    def test_prints_an_observation_as_asked_for(self, tmp_path):
        arguments = ["--duration", 0.2, "--subbands", 3, "--center", "60M", "--dtype", "float32"]
        result = succeed("simulate", "-o", tmp_path / "new", "--dm", 2, *arguments)
        recording = gpudsp.describe(result.stdout.strip())
        assert recording.format == gpudsp.stream_format("cf32", 3, 2)
        assert recording.samples == 39063
        assert recording.description.frequencies == [60e6 - RATE, 60e6, 60e6 + RATE]
        assert "x real time" in result.stderr

    def test_the_seed_decides_the_samples(self, tmp_path):
        def samples(*arguments):
            result = succeed("simulate", "-o", tmp_path, "--duration", 0.1, *arguments)
            return Path(result.stdout.strip()).with_suffix(".raw").read_bytes()

        first = samples("--seed", 5)
        assert_refused(attempt("simulate", "-o", tmp_path), 1, "overwrite")
        assert samples("--seed", 5, "--overwrite") == first
        assert samples("--seed", 6, "--overwrite") != first

    def test_an_interrupt_leaves_only_part_files(self, tmp_path):
        with running("simulate", "-o", tmp_path, "--duration", 3600) as process:
            wait_for_a_file(process, tmp_path, "*.part")
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        assert {path.suffix for path in tmp_path.iterdir()} == {".part"}


class TestInfo:
    def test_json_of_an_observation(self, observation):
        facts = json.loads(succeed("info", observation, "--json").stdout)
        expected = {
            "kind": "lofar",
            "sample_type": "cs8",
            "channels": 2,
            "polarisations": 2,
            "samples": 2 * RATE,
            "duration": 2,
            "center_frequency": 150e6,
            "start_mjd": 60000,
            "start_utc": "2023-02-25T00:00:00.000000Z",
            "warnings": [],
        }
        assert {key: facts[key] for key in expected} == pytest.approx(expected, rel=1e-12)

    def test_text_gives_the_band_and_not_every_channel(self, tmp_path):
        path = write_filterbank(tmp_path / "x.fil", np.zeros((5, 1, 300), np.uint8))
        text = succeed("info", path).stdout
        assert "400 to 101 MHz" in text
        assert re.search(r"^duration +0.005 s$", text, re.MULTILINE)
        assert len(text) < 1000

    def test_a_file_of_another_kind_is_refused(self, tmp_path):
        (tmp_path / "notes.fil").write_text("not a filterbank at all")
        assert_refused(attempt("info", tmp_path / "notes.fil"), 1, "notes.fil")


class TestPlot:
    def test_draws_a_column_for_each_file_and_keeps_old_pictures(self, before_and_after, tmp_path):
        def width():
            header = picture.read_bytes()[:24]
            assert header.startswith(b"\x89PNG")
            return int.from_bytes(header[16:20], "big")

        picture = tmp_path / "pulse.png"
        succeed("plot", before_and_after[0], "-o", picture)
        one = width()
        both = ["plot", *before_and_after, "--dm", DM, "--period", PERIOD, "-o", picture]
        assert_refused(attempt(*both), 1, "--overwrite")
        assert width() == one
        succeed(*both, "--overwrite")
        assert width() > 1.5 * one
        assert list(tmp_path.iterdir()) == [picture]

    def test_folding_shows_what_dedispersion_gains(self, before_and_after):
        before, after = (read_waterfall(path, dm=DM, period=PERIOD) for path in before_and_after)
        assert after.profile.max() > 4 * before.profile.max()
        # The top channel's centre lags the band's edge by 0.8 ms.
        assert peak_time(after) == pytest.approx(PERIOD / 2 + 0.8e-3, abs=1e-4)

    @pytest.mark.parametrize(
        ("dtype", "nifs", "channels", "foff"),
        [("u1", 1, 32, -1.0), ("<u2", 4, 32, 1.0), ("<f4", 1, 624, -0.05)],
    )
    def test_a_burst_lines_up_at_its_time(self, tmp_path, dtype, nifs, channels, foff):
        megahertz = 400 + foff * np.arange(channels)
        delays = np.rint(50 / 2.41e-7 * (megahertz**-2 - megahertz.max() ** -2)).astype(int)
        spectra = np.random.default_rng(1).normal(100, 5, (20000, nifs, channels))
        spectra[12345 + delays, 0, np.arange(channels)] += 100
        spectra[:, :, 7] = 96  # a dead channel
        path = write_filterbank(tmp_path / "x.fil", spectra.astype(dtype), foff=foff)

        whole = read_waterfall(path, dm=50)
        assert whole.pixels.shape[0] <= waterfall.MAX_ROWS
        assert whole.pixels.shape[1] <= waterfall.MAX_COLUMNS
        assert whole.megahertz == pytest.approx((400 - foff / 2, megahertz[-1] + foff / 2))
        assert peak_time(whole) == pytest.approx(12.345, abs=0.04)
        close_up = read_waterfall(path, dm=50, start=12.2, duration=0.3)
        assert close_up.seconds == pytest.approx((12.2, 12.5))
        assert peak_time(close_up) == pytest.approx(12.3455)

    def test_refusals(self, observation, before_and_after, tmp_path):
        picture = tmp_path / "x.png"
        assert_refused(attempt("plot", observation, "-o", picture), 1, "not a filterbank")
        assert_refused(
            attempt("plot", before_and_after[0], "--start", 9, "-o", picture), 2, "--start"
        )
        assert_refused(attempt("plot", before_and_after[0], "-o", tmp_path / "x"), 2, ".png")
        assert list(tmp_path.iterdir()) == []


class TestBench:
    def test_json_gives_a_rate_beside_its_baseline(self, device):
        results = json.loads(succeed("bench", "dedisperse", "--json", "--device", device).stdout)
        assert list(results) == ["dedisperse"]
        assert results["dedisperse"]["rate"] > 0
        assert results["dedisperse"]["baseline"] > 0
        assert "sample-DM" in results["dedisperse"]["unit"]

    def test_an_unknown_case_is_refused_with_the_known_ones(self):
        assert_refused(attempt("bench", "nothing"), 2, "dedisperse")
