# SPDX-License-Identifier: GPL-3.0-or-later
"""Default scaling keeps bursts, and follows gain without making any."""

from functools import partial

import flowgraphs
import launcher
import numpy as np
import pytest
import reference
from filterbank_files import notes, read, unscaled
from gnuradio import gpudsp
from levels import boxcar, signal_to_noise
from spectra_streams import band, powers, stream, write

PER_SIGMA = 32 / 7


def scaled(folder, data, device, name="out", frequencies=None, **settings):
    make = partial(gpudsp.requantiser, device=device, **settings)
    return write(folder / name, *stream(data, frequencies=frequencies), make)[0]


def channel_sum(path):
    return read(path)[1][:, 0].sum(-1, float)


def read_back(paths, values="calibrated", **span):
    source = gpudsp.recording_source(paths, values=values, **span)
    sink = flowgraphs.Sink(source.output_format())
    flowgraphs.run_chain(source, sink)
    assert source.error() == ""
    return sink.data()


@pytest.mark.parametrize("scaling", ["running", "frozen"])
@pytest.mark.parametrize("decibels, first, width", [(25, 1000, 122), (40, 0, 122), (40, 3000, 8)])
def test_an_early_impulse_leaves_the_noise_its_levels(
    device, tmp_path, scaling, decibels, first, width
):
    data = powers(12_000, averaged=2)
    data[9000:9016] += 2
    data[first : first + width] *= 10 ** (decibels / 10)
    path = scaled(tmp_path, data, device, scaling=scaling)
    np.testing.assert_allclose(read(path)[1][4000:8000].std(0), PER_SIGMA, rtol=0.1)
    found, true = (
        signal_to_noise(series, 9000, 16, np.s_[4000:8000])
        for series in (channel_sum(path), data.sum((1, 2, 3), float))
    )
    assert found == pytest.approx(true, rel=0.02)


def test_a_bright_pulsar_in_every_cell_leaves_the_noise_its_levels(device, tmp_path):
    data = powers(8000)
    data[::100] *= 1000
    levels = read(scaled(tmp_path, data, device))[1]
    np.testing.assert_allclose(np.delete(levels, np.s_[::100], 0).std(0), PER_SIGMA, rtol=0.1)


@pytest.mark.parametrize("bits, sigmas", [(8, 20), (16, 1000)])
def test_a_burst_of_either_sign_fits_at_little_cost_to_weak_ones(device, tmp_path, bits, sigmas):
    data = np.random.default_rng(1).normal(0, 3, (6000, 1, 4, 16)).astype(np.float32)
    data[3000, 0, :2], data[3000, 0, 2:] = 3 * sigmas, -3 * sigmas
    path = scaled(tmp_path, data, device, bits=bits)
    assert not any("clipped" in event for event in notes(path)["events"])
    restored = unscaled(path)
    np.testing.assert_allclose(restored[3000], data[3000, 0], rtol=0.01)
    assert np.corrcoef(restored[:3000].ravel(), data[:3000].ravel())[0, 1] > 0.997


@pytest.mark.parametrize("bits", [8, 16])
def test_what_clips_comes_back_exactly(device, tmp_path, bits):
    data = powers(3000, 2, 4, 6)
    bursts = np.random.default_rng(2).random(data.shape) < 0.002
    data[bursts] = np.random.default_rng(3).choice([-1, 1], bursts.sum()) * 1e5 * (1 + data[bursts])
    present = [0, 1, 2, 5, 6, 7]
    make = partial(gpudsp.requantiser, bits=bits, device=device)
    source = stream(data, frequencies=band(8)[present], chunk_seed=1, dms=[1.0, 2.0])
    for trial, path in enumerate(write(tmp_path / "out", *source, make)):
        by_hand = unscaled(path)
        ours = read_back(path)[:, 0]
        np.testing.assert_allclose(ours, by_hand, atol=1e-4)
        own = bursts[:, trial]
        np.testing.assert_array_equal(ours[..., present][own], data[:, trial][own])
        np.testing.assert_array_equal(read_back(path, start=1234, length=99)[:, 0], ours[1234:1333])
        unclipped = read_back(path, "unclipped")[:, 0][..., present]
        np.testing.assert_array_equal(unclipped[~own], read(path)[1][..., present][~own])
        assert np.all(abs(unclipped[own]) > 2**bits)


@pytest.mark.parametrize("channels", [256, 300])
def test_a_channels_levels_do_not_depend_on_the_bands_width(device, tmp_path, channels):
    data = powers(9000, channels=channels)
    data[5000, ..., -3] = np.nan
    data[700:720, ..., -7] *= 50
    wide = scaled(tmp_path, data, device, "wide")
    narrow = scaled(tmp_path, data[..., -20:].copy(), device, "narrow")
    np.testing.assert_allclose(read(wide)[1][1000:4000].std(0), PER_SIGMA, rtol=0.1)
    np.testing.assert_array_equal(read(wide)[1][..., -20:], read(narrow)[1])


def test_joined_parts_keep_their_clipped_values(tmp_path):
    data = powers(500, channels=8)
    data[[7, 7, 300], 0, 0, [1, 6, 5]] = 1e4, 2e4, -3e4
    parts = [
        scaled(tmp_path, data[..., own].copy(), "cpu", name, band(10)[place])
        for name, own, place in [("a", np.s_[:4], np.s_[:4]), ("b", np.s_[4:], np.s_[6:])]
    ]
    gpudsp.join_filterbanks(parts, tmp_path / "joined.fil")
    joined = np.delete(read_back(tmp_path / "joined.fil"), [4, 5], -1)
    np.testing.assert_allclose(joined, data, atol=0.4)


@pytest.mark.parametrize("bits", [2, 8, 32])
def test_convert_gives_the_original_units(tmp_path, bits):
    data = powers(1000, averaged=500) * np.geomspace(1, 1e4, 16, dtype=np.float32)
    path = scaled(tmp_path, data, "cpu", bits=bits)
    launcher.succeed("convert", "--calibrated", path, "-o", tmp_path / "out.npy")
    error = (np.load(tmp_path / "out.npy")[..., 0] - data[:, 0, 0]) / data[:, 0, 0].std(0)
    assert error.std() <= {2: 0.4, 8: 0.07, 32: 0}[bits]


def test_levels_without_scales_cannot_be_calibrated(tmp_path):
    (path,) = write(tmp_path / "out", *stream(powers(10).astype(int), "ru8"))
    with pytest.raises(RuntimeError, match="no side file gives its scales"):
        gpudsp.recording_source(path, values="calibrated")


@pytest.mark.parametrize("rise", [1, 700, 4000, 20_000], ids="over {} spectra".format)
@pytest.mark.parametrize("decibels", [2, -2])
def test_the_scale_follows_gain_and_makes_no_pulse(device, tmp_path, rise, decibels):
    data = powers(50_000, channels=32, averaged=2000)
    data[45_000:45_016] += 40
    share = np.clip((np.arange(len(data)) - 20_100) / rise, 0, 1)
    gain = 10 ** (decibels / 10 * share).reshape(-1, 1, 1, 1)
    path = scaled(tmp_path, (data * gain).astype(np.float32), device)
    levels = read(path)[1]
    assert levels.min() > 0 and levels.max() < 255
    np.testing.assert_allclose(levels[-4000:].mean(0), 95.5, atol=1)
    np.testing.assert_allclose(levels[-4000:].std(0), PER_SIGMA, rtol=0.1)

    series, true = channel_sum(path), data.sum((1, 2, 3), float)
    found, wanted = (signal_to_noise(each, 45_000, 16, np.s_[46_000:]) for each in (series, true))
    assert found == pytest.approx(wanted, rel=0.03)
    # A search takes out what is slower than its widest boxcar.
    scores = (series[:44_000] - series[:20_000].mean()) / series[:20_000].std()
    for width in (1, 4, 16, 64, 256):
        sums = boxcar(scores, width)
        beside = (sums[: -2 * width] + sums[2 * width :]) / 2
        assert abs(sums[width:-width] - beside).max() / 1.5**0.5 < 6


@pytest.mark.parametrize("channels", [1, 4, 64])
@pytest.mark.parametrize("width", [1000, 4000])
@pytest.mark.parametrize("wanted", [30, 3000])
def test_a_long_burst_is_not_subtracted_from_itself(device, tmp_path, channels, width, wanted):
    data = powers(24_000, channels=channels, averaged=100)
    data[8192 : 8192 + width] += wanted * 10 / (width * channels) ** 0.5
    path = scaled(tmp_path, data, device, bits=16, scaling="running")
    found, true = (
        signal_to_noise(series, 8192, width, np.s_[13_000:])
        for series in (channel_sum(path), data.sum((1, 2, 3), float))
    )
    assert found == pytest.approx(true, rel=0.03)


@pytest.mark.parametrize("scaling", ["running", "frozen"])
def test_the_faint_ends_at_a_high_dm_do_not_set_the_scale(device, tmp_path, scaling):
    dm = reference.dm_that_smears(40_000, 1, 150e6)
    format, source = flowgraphs.voltage_source(reference.noise(300_000), [150e6])
    spectra = gpudsp.dedisperser(format, [dm], 1, 16, device=device)
    levels = gpudsp.requantiser(spectra.output_format(), 8, scaling, 1024, device=device)
    sink = gpudsp.filterbank_sink(levels.output_format(), tmp_path / "out")
    flowgraphs.run_chain(source, spectra, levels, sink)
    (path,) = sink.paths()
    series = channel_sum(path)
    assert max(series[:200].mean(), series[-200:].mean()) < 88
    assert series[2600:-2600].mean() == pytest.approx(95.5, abs=0.7)
    assert series[2600:-2600].std() == pytest.approx(PER_SIGMA, rel=0.08)


def test_aligning_a_filterbank_restores_what_was_clipped(tmp_path):
    data = powers(2000)
    data[700] = 1e4
    path = scaled(tmp_path, data, "cpu")
    launcher.succeed("dedisperse", path, "--dm", 0, "--sum-channels", "-o", tmp_path / "sum")
    series = channel_sum(tmp_path / "sum_cDM000.00_P000.fil")
    true = data.sum((1, 2, 3), float)
    found, wanted = (signal_to_noise(each, 700, 1, np.s_[800:]) for each in (series, true))
    assert found == pytest.approx(wanted, rel=0.02)
