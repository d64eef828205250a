# SPDX-License-Identifier: GPL-3.0-or-later
"""The tone finder, with its defaults, on what an antenna gives."""

import numpy as np
import pytest
from gnuradio.gpudsp import arrays
from tones import between_bins, find_tones, matched, noise

SIZE = 1 << 16


def passband(cycles):
    """The noise's power: a slope of 20 dB, a hump, a flat-topped neighbour and steep skirts."""
    decibels = 20 * cycles + 15 * np.exp(-(((cycles + 0.2) / 0.04) ** 2))
    decibels += 25 * ((cycles > 0.103) & (cycles < 0.209))
    return 10 ** (decibels / 10) / (1 + (cycles / 0.42) ** 60)


def coloured(size, seed=0):
    return np.fft.ifft(np.fft.fft(noise(size, seed)) * np.sqrt(passband(np.fft.fftfreq(size))))


def chirp(size, middle, drift, frames=1):
    """In bins, and bins a frame. `middle` is its frequency half way through the first frame."""
    t = np.arange(frames * size) / size
    return np.exp(2j * np.pi * (middle * t + drift * t * (t - 1) / 2))


def test_auto_finds_the_weak_tones_beside_a_strong_carrier(device):
    size = 1 << 22
    bins = np.array([1000.3, *np.linspace(-1.9e6, 1.9e6, 8) + 0.37])
    samples = between_bins(size, bins, [1] + [0.0005] * 8) + 0.04 * noise(size)
    (found,) = find_tones(samples, 20, "auto", device)
    assert np.allclose(np.sort(found.frequency), np.sort(bins), atol=0.3)


def test_without_noise_weak_tones_are_counted_and_rounding_is_not(device):
    size = 1 << 18
    bins = 64.0 * np.arange(-1500, 1500, 10)
    samples = between_bins(size, bins, [1] + [1e-5] * 299)
    (found,) = find_tones(samples, 3, "dense", device)
    assert found.tones_in_all == 300


@pytest.mark.parametrize(("size", "frames"), [(4096, 256), (SIZE, 16)])
@pytest.mark.parametrize("part", [np.asarray, np.real])
def test_a_receivers_passband_has_no_tones(device, size, frames, part):
    found = find_tones(part(coloured(size * frames)), 50, "auto", device, size)
    assert [each.tones_in_all for each in found] == [0] * frames


def test_tones_are_judged_against_the_noise_around_them(device):
    cycles = np.array([-0.35, -0.2, -0.05, 0.15, 0.3])
    amplitudes = np.sqrt(10**2.5 * passband(cycles) / SIZE)
    samples = coloured(SIZE) + between_bins(SIZE, cycles * SIZE, amplitudes)
    (found,) = find_tones(samples, 50, "auto", device)
    assert np.allclose(np.sort(found.frequency), cycles * SIZE, atol=0.3)
    assert np.allclose(found.snr_db, 25, atol=2)


def test_a_crowded_band_has_no_tones_but_the_carrier_in_a_gap(device):
    bins = np.arange(SIZE)
    occupied = (bins > 10_000) & (bins < 20_000) & (bins % 400 < 250) | (bins // 150 == 200)
    samples = np.fft.ifft(np.fft.fft(noise(SIZE)) * np.where(occupied, 30, 1))
    samples += between_bins(SIZE, [15_125.3], [np.sqrt(10**2.5 / SIZE)])
    (found,) = find_tones(samples, 50, "auto", device)
    assert found.frequency == pytest.approx([15_125.3], abs=0.3)
    assert found.snr_db == pytest.approx([25], abs=3)


@pytest.mark.parametrize("length", [SIZE // 2, SIZE // 8, SIZE // 64])
@pytest.mark.parametrize("snr_db", [28, 50])
def test_a_burst_where_two_frames_meet_is_one_tone_of_the_second(device, length, snr_db):
    samples = noise(3 * SIZE, 1) + chirp(SIZE, -7000.2, 0, 3)
    on = slice(SIZE - length // 2, SIZE + length // 2)
    amplitude = 10 ** (snr_db / 20) * np.sqrt(SIZE) / length * 3 / 8
    samples[on] += amplitude * 1j * chirp(SIZE, 5000, 0, 3)[on]
    _, second, third = find_tones(samples, 10, "auto", device, SIZE)
    assert np.allclose(np.sort(second.frequency), [-7000.2, 5000], atol=0.2 * SIZE / length)
    assert np.angle(matched(second, [5000])[1]) == pytest.approx(np.pi / 2, abs=0.3)
    assert third.tones_in_all == 1


def test_tones_that_change_with_the_frame_leave_nothing_in_the_next(device):
    frames = [between_bins(SIZE, [300.3 * i, -9000.5], [1, 1j**i]) for i in range(1, 7)]
    found = find_tones(np.concatenate(frames) + 0.01 * noise(6 * SIZE), 9, "auto", device, SIZE)
    assert [each.tones_in_all for each in found] == [2] * 6


@pytest.mark.parametrize("drift", [12, -90.5, 700, -5000])
@pytest.mark.parametrize("part", [np.asarray, np.real])
def test_a_drifting_carrier_is_one_tone_and_hides_no_other(device, drift, part):
    weak = [1500.4, 28_000.7]
    samples = 2j * chirp(SIZE, 15_000.3, drift, 2) + noise(2 * SIZE, 2)
    samples += sum(0.1 * chirp(SIZE, each, 0, 2) for each in weak)
    first, second = find_tones(part(samples), 3, "auto", device, SIZE)
    for frame, found in enumerate((first, second)):
        assert found.tones_in_all == 3
        assert found.frequency[0] == pytest.approx(15_000.3 + frame * drift, abs=0.05)
        assert np.allclose(np.sort(found.frequency[1:]), weak, atol=0.3)
        assert found.drift == pytest.approx([drift, 0, 0], abs=0.2)
        assert found.amplitude[0] == pytest.approx(2, rel=0.02)
        assert found.snr_db[0] == pytest.approx(10 * np.log10(4 * SIZE), abs=3.5)
    assert first.phase[0] == pytest.approx(np.pi / 2, abs=0.2)


def test_drift_is_in_hertz_a_second():
    rate, drift = 48e3, 40.0
    t = np.arange(SIZE) / rate
    samples = np.exp(2j * np.pi * (1000 * t + drift * t**2 / 2)) + 0.1 * noise(SIZE)
    options = {"sample_rate": rate, "return_marks": True}
    tones, [frame] = arrays.ToneFinder(2, **options)(samples.astype(np.complex64))
    assert tones[0, 0] == pytest.approx(1000 + drift * SIZE / rate / 2, abs=0.05)
    assert (frame.tones_in_all, frame.drifts) == (1, pytest.approx([drift], rel=1e-3))


@pytest.mark.parametrize("most", [1, 299, 300, 400])
def test_a_frame_says_how_many_tones_it_had(device, most):
    bins = np.arange(-150, 150) * 200.1
    samples = between_bins(SIZE, bins, np.linspace(1, 2, 300)) + noise(SIZE)
    (found,) = find_tones(samples, most, "auto", device)
    assert (len(found.frequency), found.tones_in_all) == (min(most, 300), 300)
