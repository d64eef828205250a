# SPDX-License-Identifier: GPL-3.0-or-later
"""`gpudsp channelize` on signals from real receivers."""

import launcher
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

MODE_S_POLYNOMIAL = 0x1FFF409
FT8_TONE_SPACING = 6.25
FT8_COSTAS_TONES = [3, 1, 4, 0, 6, 5, 2]


def passes_crc(frame):
    for shift in range(112 - 25, -1, -1):
        if frame >> (shift + 24) & 1:
            frame ^= MODE_S_POLYNOMIAL << shift
    return frame == 0


def adsb_frames(samples):
    """The extended squitters that a plain slicer finds at 2 MS/s, by their first sample."""
    windows = sliding_window_view(abs(samples), 16 + 224)
    pulses = windows[:, [0, 2, 7, 9]].min(axis=1)
    starts = np.flatnonzero(pulses > windows[:, [4, 5, 11, 12, 13, 14]].max(axis=1))
    bits = np.packbits(windows[starts, 16::2] > windows[starts, 17::2], axis=1)
    frames = {int(at): int.from_bytes(row, "big") for at, row in zip(starts, bits, strict=True)}
    return {at: frame for at, frame in frames.items() if frame >> 107 == 17 and passes_crc(frame)}


def widened(samples, factor):
    spectrum = np.fft.fft(samples)
    half = len(samples) // 2
    padding = np.zeros((factor - 1) * len(samples))
    return factor * np.fft.ifft(np.concatenate([spectrum[:half], padding, spectrum[half:]]))


@pytest.mark.parametrize("channel", ["1.09G:2M:2M", "1.09G:2M"])
def test_adsb_survives_beside_a_strong_interferer(real_data, tmp_path, device, channel):
    stored = np.fromfile(real_data / "radio" / "adsb_modes1_2Msps.cu8", np.uint8)
    wide = widened(((stored - 127.5) / 128).view(complex), 5)
    turns = 2j * np.pi * np.arange(len(wide)) / 10e6
    wide = wide * np.exp(2.3456e6 * turns) + 30 * np.exp(0.7e6 * turns)
    wide.astype("<c8").tofile(tmp_path / "wide.iq")
    band = ["--format", "cf32", "--rate", "10M", "--center", "1087.6544M", "--device", device]

    launcher.succeed(
        "channelize",
        tmp_path / "wide.iq",
        *band,
        "--channel",
        *channel.split(),
        "-o",
        tmp_path / "adsb",
    )

    found = adsb_frames(np.fromfile(tmp_path / "adsb_000.sigmf-data", "<c8"))
    lines = (real_data / "radio" / "adsb_modes1_df17.txt").read_text().splitlines()
    listed = [(int(at), int(frame, 16)) for at, frame in map(str.split, lines)]
    # The filter delays every frame alike.
    kept = max(sum(found.get(at + delay) == frame for at, frame in listed) for delay in range(2000))
    assert kept >= 135


def costas_matches(samples, rate):
    """How many of FT8's 21 synchronising symbols have the right tone, with tone 0 at -3.5."""
    length = round(rate / FT8_TONE_SPACING)
    tones = np.exp(-2j * np.pi * np.outer(np.arange(length), np.arange(8) - 3.5) / length)
    strongest = abs(sliding_window_view(samples, length) @ tones).argmax(axis=1)
    symbols = [
        (first + i, tone) for first in (0, 36, 72) for i, tone in enumerate(FT8_COSTAS_TONES)
    ]
    # An early or late signal runs off the recording.
    strongest = np.pad(strongest, 7 * length, constant_values=-1)
    starts = np.arange(len(strongest) - 78 * length)
    return sum(strongest[starts + symbol * length] == tone for symbol, tone in symbols).max()


def test_strong_ft8_signals_appear_in_their_channels(real_data, tmp_path, device):
    recording = real_data / "radio" / "ft8_20m_busy_01.wav"
    decoded = [line.split() for line in recording.with_suffix(".txt").read_text().splitlines()]
    strong = [int(fields[3]) for fields in decoded if int(fields[1]) >= 7]
    quiet = [600, 1800, 2550]
    middles = [lowest + 3.5 * FT8_TONE_SPACING for lowest in strong + quiet]
    (tmp_path / "list.csv").write_text("".join(f"{14_074_000 + each},200,60\n" for each in middles))
    settings = ["--center", "14.074M", "--channels-file", tmp_path / "list.csv"]

    launcher.succeed("channelize", recording, *settings, "--device", device, "-o", tmp_path / "x")

    channels = [np.fromfile(path, "<c8") for path in sorted(tmp_path.glob("*.sigmf-data"))]
    matches = [costas_matches(samples, 200) for samples in channels]
    assert len(strong) == 6
    # Two of them overlap, and two run off the recording. Noise alone gets up to 8.
    assert min(matches[:6]) >= 13
    assert max(matches[6:]) <= 10
