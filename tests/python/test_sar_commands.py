# SPDX-License-Identifier: GPL-3.0-or-later
"""What `gpudsp offsets` and `gpudsp interferogram` write and report."""

import fcntl
import os
import pty
import re
import signal
import struct
import termios

import numpy as np
import pytest
import scenes
from image_files import write_envi
from images import ramp, speckle
from launcher import running, succeed, wait_for_a_file
from scenes import SHAPE, SHIFT, read_image, read_table

UAVSAR = ["--dataset", "frequencyA/HH"]


def offsets(pair, folder, *arguments):
    result = succeed("offsets", *pair, "-o", folder / "out.csv", "--overwrite", *arguments)
    assert result.stdout == ""
    return read_table(folder / "out.csv"), result.stderr


class TestOffsets:
    def test_the_defaults_find_a_shift(self, tmp_path, device):
        table, report = offsets(scenes.shifted_pair(tmp_path), tmp_path, "--device", device)
        assert ",".join(table.dtype.names) == "row,col,azimuth_offset,range_offset,peak,snr,valid"
        corners = [(row, col) for row in range(8, 201, 64) for col in range(8, 265, 64)]
        assert table[["row", "col"]].tolist() == corners
        scenes.assert_shift_found(table)

        assert f"on {device}" in report
        assert "warning" not in report
        medians = re.search(
            r"20 windows \(4 x 5\), 20 valid; median offset (\S+) .*, (\S+)", report
        )
        expected = [np.median(table[name]) for name in ("azimuth_offset", "range_offset")]
        assert list(map(float, medians.groups())) == pytest.approx(expected, abs=6e-4)

    def test_sizes_may_differ_between_the_axes(self, tmp_path, device):
        sizes = ["--window", "48,96", "--search", "4,12", "--step", "200,108", "--device", device]
        table, _ = offsets(scenes.shifted_pair(tmp_path), tmp_path, *sizes)
        assert table[["row", "col"]].tolist() == [(r, c) for r in (4, 204) for c in (12, 120, 228)]
        scenes.assert_shift_found(table)

    @pytest.mark.parametrize(
        ("headers", "arguments"),
        [((True, False), []), ((False, True), []), ((False, False), ["--shape", "272,336"])],
    )
    def test_a_raw_image_takes_the_shape_that_is_known(self, tmp_path, headers, arguments):
        table, _ = offsets(scenes.shifted_pair(tmp_path, headers=headers), tmp_path, *arguments)
        assert len(table) == 20
        scenes.assert_shift_found(table)

    def test_doubles_are_converted(self, tmp_path):
        pair = scenes.shifted_pair(tmp_path)
        write_envi(pair[1], speckle(SHAPE, SHIFT).astype(">c16"))
        scenes.assert_shift_found(offsets(pair, tmp_path)[0])

    def test_datasets_are_chosen_for_each_input(self, tmp_path):
        h5py = pytest.importorskip("h5py")
        both = tmp_path / "both.h5"
        with h5py.File(both, "w") as file:
            file["early/HH"] = speckle(SHAPE).astype("c8")
            file["late/HH"] = speckle(SHAPE, SHIFT).astype("c8")
        first, second = scenes.shifted_pair(tmp_path, headers=(False, False))
        for pair, arguments in (
            ((both, both), "--dataset early/HH --secondary-dataset late/HH"),
            ((both, second), "--dataset early/HH"),
            ((first, both), "--dataset late/HH"),
        ):
            scenes.assert_shift_found(offsets(pair, tmp_path, *arguments.split())[0])

    def test_an_offset_beyond_the_search_is_explained(self, tmp_path, device):
        pair = scenes.shifted_pair(tmp_path, shift=(0, 8.2))
        table, report = offsets(pair, tmp_path, "--device", device)
        assert not table["valid"].any()
        assert re.search(r"no window is valid\n  20 .* raise --search", report)
        assert "median" not in report
        assert offsets(pair, tmp_path, "--search", 12, "--device", device)[0]["valid"].all()

    def test_weak_peaks_are_explained(self, tmp_path):
        secondary = speckle(SHAPE, SHIFT)
        secondary[72:] += speckle(SHAPE, seed=2)[72:]
        pair = scenes.write_pair(tmp_path, speckle(SHAPE), secondary)
        table, report = offsets(pair, tmp_path, "--min-peak", 0.8)
        assert table["valid"].tolist() == [1] * 5 + [0] * 15
        assert re.search(r"fewer than half .*\n  15 correlated too weakly.*--min-peak", report)


class TestInterferogram:
    def test_a_fringe_at_coherence_07_comes_back(self, tmp_path, device):
        pair = scenes.fringe_pair(tmp_path)
        arguments = ["--looks", 16, "-o", tmp_path / "x", "--device", device]
        result = succeed("interferogram", *pair, *arguments)
        coherence = scenes.assert_fringe_found(tmp_path / "x", (16, 16))
        assert f"17 x 21 cells; mean coherence {coherence.mean():.3f}\n" in result.stderr
        assert result.stdout == ""
        names = sorted(path.name for path in tmp_path.glob("x*"))
        assert names == ["x.cor", "x.cor.hdr", "x.int", "x.int.hdr"]

    @pytest.mark.parametrize(("arguments", "looks"), [([], (4, 4)), (["--looks", "3,5"], (3, 5))])
    def test_without_oversampling_it_is_the_mean_product(self, tmp_path, device, arguments, looks):
        pair = scenes.fringe_pair(tmp_path)
        settings = ["--oversample", 1, "--device", device, *arguments]
        succeed("interferogram", *pair, "-o", tmp_path / "x", *settings)
        first, second = (read_image(path, "<c8") for path in pair)
        rows, cols = np.floor_divide(SHAPE, looks)
        product = (first * second.conj())[: rows * looks[0], : cols * looks[1]]
        expected = product.reshape(rows, looks[0], cols, looks[1]).mean((1, 3))
        np.testing.assert_allclose(read_image(tmp_path / "x.int", "<c8"), expected, atol=1e-5)

    @pytest.mark.parametrize(
        ("fill", "rows", "words"),
        [
            (np.nan, 8, "mean coherence 1.000, leaving out 168"),
            (0, 8, "mean coherence 1.000, leaving out 168"),
            (0, SHAPE[0], "warning: no cell has data"),
        ],
    )
    def test_blank_cells_are_left_out_of_the_mean(self, tmp_path, fill, rows, words):
        secondary = speckle(SHAPE)
        secondary[:rows] = fill
        pair = scenes.write_pair(tmp_path, speckle(SHAPE), secondary)
        assert words in succeed("interferogram", *pair, "-o", tmp_path / "x").stderr


class TestLongRun:
    @pytest.fixture
    def job(self, tmp_path):
        blank = tmp_path / "blank.slc"
        blank.touch()
        os.truncate(blank, 200_000 * 1000 * 8)
        settings = ["--shape", "200000,1000", "-o", tmp_path / "out", "--device", "cpu"]
        return [blank, blank, *settings]

    @pytest.mark.parametrize("command", ["offsets", "interferogram"])
    def test_an_interrupt_leaves_only_part_files(self, job, tmp_path, command):
        with running(command, *job, "--plot", tmp_path / "out.png") as process:
            wait_for_a_file(process, tmp_path, "out*.part")
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == 130
        assert {path.suffix for path in tmp_path.glob("out*")} == {".part"}

    def test_a_terminal_gets_a_bar_of_rows(self, job):
        screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        with open(screen, "rb", buffering=0) as drawn, running("offsets", *job, stderr=terminal):
            os.close(terminal)
            shown = b""
            while b" rows" not in shown:
                shown += drawn.read(4096)
        assert re.search(rb"%\|.*\| \d+ of 200000 rows", shown)


class TestRealImages:
    @staticmethod
    def envisat_error(real_data, folder, slopes, *arguments):
        def read(name, dtype):
            return np.fromfile(real_data / "sar" / name, dtype).reshape(500, 500)

        names = ("envisat_HH_500x500.c64", "warped_envisat.slc")
        images = [read(name, "<c8") * ramp((500, 500), *slopes) for name in names]
        pair = scenes.write_pair(folder, *images, headers=(False, False))
        table, _ = offsets(pair, folder, "--shape", "500,500", *arguments)
        assert table["valid"].tolist() == [1] * 49
        errors = []
        for axis in ("azimuth", "range"):
            field = read(f"envisat_{axis}.off", "<f4")[8:456, 8:456]
            truth = -field.reshape(7, 64, 7, 64).mean((1, 3)).ravel()
            errors.append(np.sqrt(np.mean((table[f"{axis}_offset"] - truth) ** 2)))
        return max(errors)

    @pytest.mark.parametrize("slopes", [(0, 0), (1.9, 2.8)])
    def test_the_envisat_warp_is_recovered(self, real_data, tmp_path, device, slopes):
        assert self.envisat_error(real_data, tmp_path, slopes, "--device", device) < 0.03

    def test_no_deramp_fails_under_a_steep_ramp(self, real_data, tmp_path):
        assert self.envisat_error(real_data, tmp_path, (1.9, 2.8), "--no-deramp") > 0.1

    def test_uavsar_agrees_with_itself(self, real_data, tmp_path, device):
        pair = [real_data / "sar" / "SanAnd_129.h5"] * 2
        table, _ = offsets(pair, tmp_path, *UAVSAR, "--device", device)
        assert table["valid"].tolist() == [1] * 4
        assert np.abs([table["azimuth_offset"], table["range_offset"]]).max() < 0.02

        succeed("interferogram", *pair, *UAVSAR, "-o", tmp_path / "x", "--device", device)
        np.testing.assert_allclose(read_image(tmp_path / "x.cor", "<f4"), np.ones((37, 50)), 1e-5)
        assert abs(np.angle(read_image(tmp_path / "x.int", "<c8"))).max() < 1e-5
