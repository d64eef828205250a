# SPDX-License-Identifier: GPL-3.0-or-later
"""Taking ramps out, publishing them and putting them back."""

import flowgraphs
import images
import numpy as np
import pmt
import pytest
from gnuradio import blocks, gpudsp
from images import assert_close, noise, ramp, run_through, slopes, speckle, through


def published(sink):
    return {tag.offset: pmt.to_python(tag.value) for tag in sink.tags("gpudsp_slopes")}


def ramped_speckle(shape, count):
    random = np.random.default_rng(5)
    tiles = [
        speckle(shape, band=0.5, seed=seed) * ramp(shape, *random.uniform(-3, 3, 2))
        for seed in range(count)
    ]
    return np.array(tiles, np.complex64)


@pytest.mark.parametrize("shape", [(32, 48), (8192, 8192)])
def test_a_ramp_is_left_flat(device, shape):
    down, along = (
        np.exp(1j * slope * np.arange(n)) for slope, n in zip((0.7, -0.2), shape, strict=True)
    )
    tile = np.empty(shape, np.complex64)
    np.multiply(down[:, None], along, out=tile, casting="same_kind")
    block = gpudsp.deramp(*shape, device=device)
    assert block.slopes() is None
    flat = through(tile, block)
    assert block.slopes() == pytest.approx((0.7, -0.2), abs=1e-7)
    for part in (flat[:, :48], flat[:32], flat[-32:], flat[:, -48:]):
        assert abs(slopes(part)).max() < 1e-6
        assert abs(part - 1).max() < 1e-6 + 1e-7 * sum(shape)


@pytest.mark.parametrize("shape", [(5, 12), (32, 32), (64, 64), (128, 128), (100, 499), (300, 300)])
def test_each_tile_follows_the_definition(device, shape):
    tiles = ramped_speckle(shape, 5)
    sink = run_through(tiles, gpudsp.deramp(*shape, device=device))
    found = published(sink)
    assert list(found) == [i * tiles[0].size for i in range(5)]
    flats = sink.pixels().reshape(tiles.shape)
    for tile, flat, tag in zip(tiles, flats, found.values(), strict=True):
        assert (tag["azimuth"], tag["range"]) == pytest.approx(slopes(tile), abs=1e-6)
        assert (tag["phase"], tag["valid"]) == (0, True)
        assert_close(flat, tile * ramp(shape, -tag["azimuth"], -tag["range"]))


@pytest.mark.parametrize("method", ["linear", "supplied"])
@pytest.mark.parametrize(("axes", "left"), [("azimuth", (0, -0.2)), ("range", (0.7, 0))])
def test_one_axis_leaves_the_other(device, method, axes, left):
    tile = ramp((32, 48), 0.7, -0.2).astype(np.complex64)
    given = (0.7, -0.2) if method == "supplied" else None
    block = gpudsp.deramp(32, 48, method, axes, given, device=device)
    assert_close(through(tile, block)[0], ramp((32, 48), *left))


def test_supplied_slopes_count_from_each_tile_and_may_pass_pi(device):
    tiles = noise((3, 40, 3001))
    block = gpudsp.deramp(40, 3001, "supplied", slopes=(7.5, -0.2), device=device)
    assert_close(through(tiles, block, chunk_seed=1), tiles * ramp((40, 3001), -7.5, 0.2))
    assert block.slopes() == (7.5, -0.2)


def test_magnitude_and_none(device):
    tiles = noise((3, 6, 10))
    tiles[0, 0, :2] = 3e30 + 4e30j, 3e-30 + 4e-30j
    got = through(tiles, gpudsp.deramp(6, 10, "magnitude", device=device))
    np.testing.assert_allclose(got, abs(tiles.astype(complex)), rtol=2e-7)
    assert np.array_equal(through(tiles, gpudsp.deramp(6, 10, "none", device=device)), tiles)


@pytest.mark.parametrize("shape", [(32, 48), (128, 128), (300, 300)])
def test_bad_tiles_are_flagged_and_leave_their_neighbours_alone(device, shape):
    clean = ramped_speckle(shape, 7)
    tiles = clean.copy()
    tiles[1] = 0
    tiles[3] = np.nan
    tiles[5, 3, 4], tiles[5, -1, -1] = np.inf, np.nan
    sink = run_through(tiles, gpudsp.deramp(*shape, device=device))
    got = sink.pixels().reshape(tiles.shape)
    found = list(published(sink).values())
    assert [tag["valid"] for tag in found] == [True, False] * 3 + [True]
    assert np.array_equal(got[::2], through(clean, gpudsp.deramp(*shape, device=device))[::2])
    assert not got[1].any()
    assert np.argwhere(~np.isfinite(got[5])).tolist() == [[3, 4], [shape[0] - 1, shape[1] - 1]]
    holed = np.where(np.isfinite(tiles[5]), tiles[5], 0)
    assert (found[5]["azimuth"], found[5]["range"]) == pytest.approx(slopes(holed), abs=1e-6)


def test_messages_give_the_slopes_without_tags(device):
    tiles = ramped_speckle((16, 16), 4)
    block = gpudsp.deramp(16, 16, tags=False, device=device)
    sink, listener = images.PixelSink(block.output_format()), blocks.message_debug()
    graph = flowgraphs.connect(images.source(tiles), block, sink)
    graph.msg_connect(block, "slopes", listener, "store")
    flowgraphs.run(graph)
    messages = [pmt.to_python(listener.get_message(i)) for i in range(listener.num_messages())]
    assert [message["tile"] for message in messages] == [0, 1, 2, 3]
    for tile, message in zip(tiles, messages, strict=True):
        assert (message["azimuth"], message["range"]) == pytest.approx(slopes(tile), abs=1e-6)
    assert not published(sink)


@pytest.mark.parametrize("chunk_seed", [None, 3])
def test_ramps_are_put_back_however_many_were_taken(device, chunk_seed):
    tiles = ramped_speckle((24, 50), 9)
    chain = [gpudsp.deramp(24, 50, axes=axes, device=device) for axes in ("range", "azimuth")]
    sink = run_through(tiles, *chain, gpudsp.reramp(24, 50, device), chunk_seed=chunk_seed)
    assert_close(sink.pixels().reshape(tiles.shape), tiles)
    assert not published(sink)


def test_a_ramp_is_put_back_once_after_branches_rejoin():
    tile = ramp((32, 48), 0.7, -0.2).astype(np.complex64)
    first, add = gpudsp.deramp(32, 48, device="cpu"), blocks.add_cc()
    sink = images.PixelSink(first.output_format())
    graph = flowgraphs.connect(images.source(tile), first, add, gpudsp.reramp(32, 48, "cpu"), sink)
    graph.connect(first, (add, 1))
    flowgraphs.run(graph)
    assert_close(sink.pixels(), 2 * tile.ravel())


@pytest.mark.parametrize("shift", [(0, 0), (0.25, -1.5)])
def test_a_corner_reflector_keeps_its_position_gain_and_phase(device, shift):
    place, gain, carrier = np.array([30.375, 33.75]), 1000 * np.exp(0.6j), (2.6, -1.9)

    def reflector(rows, cols):
        """A band-limited point, whose spectrum wraps around the Nyquist frequency."""
        lines = []
        for at, centre, slope in zip((rows, cols), place, carrier, strict=True):
            bins = np.arange(-24, 25)
            response = np.exp(2j * np.pi * np.outer(at - centre, bins) / 64).mean(1)
            lines.append(response * np.exp(1j * slope * (at - centre)))
        return gain * np.outer(*lines)

    tile = reflector(np.arange(64), np.arange(64)).astype(np.complex64)
    got = through(
        tile,
        gpudsp.deramp(64, 64, device=device),
        gpudsp.upsample(64, 64, 8, 8, shift=shift, device=device),
        gpudsp.reramp(512, 512, device),
        shape=(512, 512),
    )
    peak = np.unravel_index(abs(got).argmax(), got.shape)
    assert np.array(peak) / 8 == pytest.approx(place + shift)
    assert got[peak] == pytest.approx(gain, rel=1e-4)
    fine = np.arange(512) / 8
    assert abs(got - reflector(fine - shift[0], fine - shift[1])).max() < 1e-3 * abs(gain)

    unflattened = through(tile, gpudsp.upsample(64, 64, 8, 8, device=device))
    assert abs(unflattened).max() < 0.95 * abs(gain)


@pytest.mark.parametrize(
    ("tags", "rows", "words"),
    [
        (False, 8, "tile 0 going into reramp has no"),
        (True, 4, "tile 1"),
        (True, 16, "64 pixels into"),
    ],
)
def test_reramp_refuses_tiles_without_slopes_of_their_own(tags, rows, words):
    last = gpudsp.reramp(rows, 8, "cpu")
    run_through(noise((4, 8, 8)), gpudsp.deramp(8, 8, tags=tags, device="cpu"), last)
    assert words in last.error()


def reramped(entries, device):
    tag = flowgraphs.make_tag(0, "gpudsp_slopes", pmt.to_pmt(entries))
    block = gpudsp.reramp(8, 8, device)
    return run_through(np.ones((8, 8), np.complex64), block, tags=[tag]).pixels(), block.error()


@pytest.mark.parametrize("more", [{}, {"chirp": 0.05}, {"phase": 1}, {"chirp": -0.1, "phase": 2}])
def test_reramp_takes_a_users_own_tag(more, device):
    pixels, error = reramped({"azimuth": 0.3, "range": -1, **more}, device)
    row, col = np.mgrid[:8, :8]
    phase = 0.3 * row - col + more.get("chirp", 0) * row**2 / 2 + more.get("phase", 0)
    assert error == ""
    assert_close(pixels.reshape(8, 8), np.exp(1j * phase))


@pytest.mark.parametrize("name", ["azimuth", "range", "chirp", "phase"])
@pytest.mark.parametrize("value", [np.nan, "0.1"])
def test_reramp_refuses_a_tag_without_finite_numbers(name, value):
    _, error = reramped({"azimuth": 0.3, "range": -1, name: value}, "cpu")
    assert "give a dictionary of finite" in error


def test_the_envisat_image_has_its_known_slopes(device, real_data):
    image = np.fromfile(real_data / "sar/envisat_HH_500x500.c64", np.complex64).reshape(500, 500)
    block = gpudsp.deramp(500, 500, device=device)
    assert abs(slopes(through(image, block))).max() < 1e-6
    assert block.slopes() == pytest.approx((1.09402, -0.11063), abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"cols": 0}, "rows and cols are 4 and 0"),
        ({"method": "cubic"}, "method 'cubic' is unknown"),
        ({"axes": "x"}, "axes 'x' is unknown"),
        ({"method": "supplied"}, "needs slopes"),
        ({"slopes": (1, 2)}, "use method 'supplied'"),
        ({"method": "supplied", "slopes": (np.nan, 0)}, "give finite"),
    ],
)
def test_bad_arguments_are_refused_by_name(arguments, words):
    with pytest.raises(ValueError, match=words):
        gpudsp.deramp(**{"rows": 4, "cols": 8, "device": "cpu", **arguments})
