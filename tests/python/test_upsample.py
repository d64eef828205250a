# SPDX-License-Identifier: GPL-3.0-or-later
"""The upsampler against SciPy in float64, and against tones whose every value is known."""

import numpy as np
import pytest
from gnuradio import gpudsp
from images import TOLERANCE, assert_close, noise, padded, ramp, through

CASES = [
    ((5, 12), (2, 2)),
    ((5, 12), (3, 1)),
    ((5, 12), (1, 1)),
    ((3, 499), (1, 2)),
    ((4, 499), (2, 3)),
    ((2, 32), (3, 3)),
    ((2, 32), (8, 8)),
    ((2, 32), (64, 64)),
    ((64, 64), (2, 2)),
    ((3, 4096), (1, 2)),
    ((3, 4096), (1, 8)),
    ((3, 8192), (1, 4)),
    ((3, 8192), (1, 8)),
    ((3, 4096), (1, 10)),
    ((7, 1000), (1, 7)),
    ((1, 1), (2, 3)),
]


@pytest.mark.parametrize(("shape", "factors"), CASES)
def test_the_reference_is_scipys(shape, factors):
    signal = pytest.importorskip("scipy.signal")
    tiles = noise((3, *shape), "cf64")
    expected = signal.resample(tiles, shape[0] * factors[0], axis=1)
    expected = signal.resample(expected, shape[1] * factors[1], axis=2)
    assert_close(padded(tiles, factors), expected, 1e-14)


@pytest.mark.parametrize("sample_type", ["cf32", "cf64"])
@pytest.mark.parametrize(("shape", "factors"), CASES)
def test_it_matches_the_reference(shape, factors, sample_type, device):
    tiles = noise((3, *shape), sample_type)
    got = through(tiles, gpudsp.upsample(*shape, *factors, sample_type, device=device))
    assert_close(got, padded(tiles, factors), TOLERANCE[sample_type])
    assert_close(got[:, :: factors[0], :: factors[1]], tiles, TOLERANCE[sample_type])


@pytest.mark.parametrize("repeats", [2, 32])
def test_the_nyquist_bin_is_split_or_put_on_the_negative_side(device, repeats):
    row = np.array([1, -1] * repeats, np.complex64)
    for nyquist, cycle in (("split", [1, 0, -1, 0]), ("negative", [1, -1j, -1, 1j])):
        expected = np.array(cycle * repeats, complex)
        along = gpudsp.upsample(1, row.size, 1, 2, nyquist=nyquist, device=device)
        assert_close(through(row, along).ravel(), expected)
        down = gpudsp.upsample(row.size, 1, 2, 1, nyquist=nyquist, device=device)
        assert_close(through(row, down).ravel(), expected)


@pytest.mark.parametrize("shape", [(9, 14), (32, 64)])
@pytest.mark.parametrize("factors", [(1, 1), (2, 2), (1, 3), (1, 4), (1, 7), (1, 8)])
def test_a_shift_moves_the_picture_toward_later_pixels(device, shape, factors):
    shift = np.array([0.3, -1.75])
    slopes = 2 * np.pi * np.array([2, -3]) / shape
    tile = ramp(shape, *slopes).astype(np.complex64)
    got = through(tile, gpudsp.upsample(*shape, *factors, shift=tuple(shift), device=device))[0]
    assert_close(got, ramp(got.shape, *(slopes / factors)) * np.exp(-1j * slopes @ shift))


def test_blocks_that_share_a_kernel_keep_their_own_factors(device):
    rows = noise((1, 5, 256))
    made = {factor: gpudsp.upsample(5, 256, 1, factor, device=device) for factor in (6, 3)}
    for factor, block in made.items():
        assert_close(through(rows, block), padded(rows, (1, factor)))


def test_a_shifted_nyquist_bin_is_a_cosine(device):
    row = np.array([1, -1] * 32, np.complex64)
    got = through(row, gpudsp.upsample(1, 64, 1, 1, shift=(0, 1 / 3), device=device))
    assert_close(got.ravel(), row / 2)


@pytest.mark.parametrize("shape", [(5, 12), (32, 64), (6, 1)])
@pytest.mark.parametrize("both_axes", [False, True])
def test_a_multiplier_acts_on_the_inputs_spectrum(device, shape, both_axes):
    tiles = noise((3, *shape))
    multiplier = noise(shape if both_axes else shape[1], "cf64", seed=2)
    block = gpudsp.upsample(*shape, 3, 2, multiplier=multiplier, device=device)
    filtered = np.fft.ifft2(np.fft.fft2(tiles) * multiplier)
    assert_close(through(tiles, block), padded(filtered, (3, 2)))


def test_a_bad_pixel_spoils_its_own_row_or_tile_alone(device):
    tiles = noise((3, 32, 64))
    tiles[1, 7, 9] = np.nan
    rows = through(tiles, gpudsp.upsample(32, 64, 1, 2, device=device))
    assert np.argwhere(np.isnan(rows).any(2)).tolist() == [[1, 7]]
    whole = through(tiles, gpudsp.upsample(32, 64, 2, 2, device=device))
    assert_close(whole[::2], padded(tiles[::2], (2, 2)))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"rows": 0}, "rows and cols are 0 and 8"),
        ({"row_factor": 0}, "row_factor and col_factor are 0 and 2"),
        ({"col_factor": 2**30}, "cols x col_factor"),
        ({"sample_type": "rf32"}, "sample_type is 'rf32'"),
        ({"shift": (0, np.inf)}, "shift is"),
        ({"multiplier": np.ones(16)}, "multiplier has 16 values; give 8"),
        ({"multiplier": np.ones((8, 4))}, r"give \(8,\) or \(4, 8\)"),
        ({"multiplier": [np.nan] * 8}, "multiplier holds"),
        ({"nyquist": "drop"}, "nyquist 'drop' is unknown"),
    ],
)
def test_bad_arguments_are_refused_by_name(arguments, words):
    usual = {"rows": 4, "cols": 8, "row_factor": 2, "col_factor": 2, "device": "cpu"}
    with pytest.raises(ValueError, match=words):
        gpudsp.upsample(**{**usual, **arguments})
