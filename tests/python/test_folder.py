# SPDX-License-Identifier: GPL-3.0-or-later
"""The folder against a float64 reference, and the polycos that steer it."""

import re

import flowgraphs
import folds
import numpy as np
import pmt
import pytest
import reference
from gnuradio import gpudsp
from gnuradio.gpudsp import arrays

RATE = 10_000
CENTRES = 400e6 - 1e6 * np.arange(6)
PERIOD = 0.012_345_6
# 2020-01-01T00:16:40.25, which is 1000.25 s into MJD 58849.
START = gpudsp.timestamp(1_577_837_800, 0.25)


def described(**fields):
    fields = {"product": "I", "channel_width": 1e6, "start_time": START} | fields
    return flowgraphs.description(CENTRES, RATE, **fields)


def noise(rows, trials=1, products=1):
    return np.random.default_rng(1).gamma(4, size=(rows, trials, products, 6)).astype(np.float32)


def fold(device, values, predictor, description=None, **settings):
    """Its profiles, counts and marks."""
    folded, marks = arrays.fold(
        arrays.upload(values, device),
        predictor,
        description=description or described(),
        return_marks=True,
        **settings,
    )
    return folded.profiles.numpy(), folded.counts.numpy(), marks


def fixed(dm=0):
    return gpudsp.predictor.from_period(PERIOD, dm)


def edges(first, end):
    return np.arange(first, end + 1) / RATE / PERIOD


def assert_folded(profiles, counts, expected):
    np.testing.assert_allclose(counts, expected[1], rtol=1e-6, atol=1e-7)
    np.testing.assert_allclose(profiles, expected[0], rtol=2e-6)


@pytest.mark.parametrize(("bins", "products"), [(2, 1), (37, 4), (128, 2), (1000, 4)])
@pytest.mark.parametrize("dtype", ["f4", "u1"])
def test_profiles_are_the_references(device, bins, products, dtype):
    values = (10 * noise(2600, 3, products)).astype(dtype)
    stream = described(dms=[1, 5, 9])
    profiles, counts, marks = fold(device, values, fixed(5.01), stream, bins=bins, subint=0.1)
    assert profiles.shape == (3, products, 6, bins)
    for number, (first, end) in enumerate([(0, 1000), (1000, 2000), (2000, 2600)]):
        expected = folds.fold(values[first:end, 1], edges(first, end), bins)
        assert_folded(profiles[number], counts[number], expected)
        turns = marks[number].epoch.seconds_since(START) / PERIOD
        assert turns == pytest.approx(round((first + end) / 2 / RATE / PERIOD), abs=1e-9)
        assert marks[number].number == number
        assert marks[number][2:] == pytest.approx((PERIOD, (end - first) / RATE), rel=1e-12)


def test_lost_flagged_and_spoilt_spectra_are_left_out(device):
    values, kept = noise(2000, 2, 4), np.ones((2000, 6), bool)
    marks = [
        arrays.Lost(100, 700, 1, 2),
        arrays.Flagged(50, 333, (0, 6, 8)),
        arrays.Flagged(900, 400),
    ]
    kept[100:800, 1:3] = kept[50:383, [0, 2]] = kept[900:1300] = kept[1500, 4] = kept[1501, 5] = (
        False
    )
    values[:, 1].swapaxes(1, 2)[~kept] = 1e6
    values[1500, 1, 3, 4], values[1501, 1, 0, 5] = np.nan, np.inf
    profiles, counts, _ = fold(
        device, values, fixed(2), described(dms=[1, 2]), bins=64, marks=marks
    )
    assert_folded(profiles[0], counts[0], folds.fold(values[:, 1], edges(0, 2000), 64, kept))


def test_a_faint_signal_on_a_high_level_survives_many_spectra(device):
    """Sums of floats would stop growing, and lose it."""
    turn = np.array([1, 1, 1 + 2**-20, 1], np.float32)[:, None] * 1000
    predictor = gpudsp.predictor.from_period(4 / 2**20)
    stream = arrays.Folder(predictor, sample_rate=2**20, bins=4, subint=100)
    piece = arrays.upload(np.tile(turn, (1 << 18, 1)), device)
    for _ in range(8):
        stream.feed(piece)
    folded = stream.flush()
    np.testing.assert_array_equal(folded.profiles.numpy().ravel(), turn.ravel())
    np.testing.assert_array_equal(folded.counts.numpy(), [[[1 << 21] * 4]])


@pytest.mark.parametrize("cut", [0, 0.5])
def test_single_pulses_are_followed_across_the_band(device, cut):
    dm, bins, values = 60, 50, noise(1500)
    profiles, counts, marks = fold(device, values, fixed(dm), bins=bins, subint=0, cut=cut)
    lags = np.rint((cut + reference.delay(dm, CENTRES, CENTRES[0]) / PERIOD) * bins) / bins
    assert lags[-1] > 3
    assert counts.sum((0, 2)) == pytest.approx([1500] * 6)
    for number, mark in enumerate(marks):
        turn = round(mark.epoch.seconds_since(START) / PERIOD) - np.ceil(cut)
        for channel, lag in enumerate(lags):
            # The spectra that the pulse's two ends fall in are cut there.
            sides = np.clip(edges(0, 1500), turn + lag, turn + lag + 1)
            inside = np.diff(sides) * RATE * PERIOD
            assert counts[number, channel].sum() == pytest.approx(inside.sum(), abs=1e-4)
            total = profiles[number, 0, channel] @ counts[number, channel]
            assert total == pytest.approx(inside @ values[:, 0, 0, channel], rel=1e-5, abs=1e-4)
    whole = folds.fold(values[:, 0], edges(0, 1500), bins)
    np.testing.assert_allclose((profiles[:, 0] * counts).sum(0), whole[0][0] * whole[1], rtol=1e-5)


@pytest.mark.parametrize("subint", [0.0301, 0])
def test_the_block_gives_the_same_bits_for_packed_input_in_any_pieces(device, subint):
    levels = np.random.default_rng(2).integers(0, 4, (3000, 6), np.uint8)
    packed = (levels.reshape(-1, 4) << np.arange(0, 8, 2, np.uint8)).sum(1, np.uint8)
    layout = gpudsp.stream_format("ru2", 6, 1, 1, False)
    tags = gpudsp.description_tags(layout, described())
    source = flowgraphs.Source(packed.reshape(-1, layout.item_size), tags, chunk_seed=1)
    sink = flowgraphs.collect(
        source, gpudsp.folder(layout, fixed(30), 33, subint, device=device), chunk_seed=2
    )
    profiles, counts, marks = fold(device, levels.astype("f4"), fixed(30), bins=33, subint=subint)
    assert sink.bytes().tobytes() == np.concatenate([profiles, counts[:, None]], 1).tobytes()
    assert [tag.offset for tag in sink.tags("gpudsp_subintegration")] == [
        12 * m.number for m in marks
    ]


def test_a_fixed_period_keeps_its_phase_across_a_gap(device):
    values, layout = noise(2000), gpudsp.stream_format("rf32", 6, 1, 1, False)
    tags = gpudsp.description_tags(layout, described())
    tags += gpudsp.description_tags(layout, described(start_time=START.advanced(54321, RATE)), 800)
    sink = flowgraphs.collect(
        flowgraphs.Source(values, tags), gpudsp.folder(layout, fixed(), 40, device=device)
    )
    first, second = sink.bytes().view(np.float32).reshape(2, 2, 6, 40)
    assert_folded(first[:1], first[1], folds.fold(values[:800, 0], edges(0, 800), 40))
    assert_folded(second[:1], second[1], folds.fold(values[800:, 0], edges(54321, 55521), 40))


@pytest.mark.parametrize("kurtosis", [False, True])
def test_what_a_dedisperser_lacks_or_kurtosis_replaces_biases_nothing(device, kurtosis):
    count, rate = 1 << 17, reference.SUBBAND_RATE
    field = reference.noise(count, 2, 2) / 30
    pulse = np.arange(count) % 2048 < 256
    field[pulse] *= 1.1
    lost = flowgraphs.make_tag(40_000, "gpudsp_lost", pmt.to_pmt((3000, 1, 1)))
    field[70_000:80_000, 0] += 30 * kurtosis
    layout, source = flowgraphs.voltage_source(field, [150e6, 150e6 + rate], "cf32", [lost])
    stages = [gpudsp.dedisperser(layout, [3], 4, device=device)]
    stages += [gpudsp.kurtosis(stages[0].output_format(), device=device)] * kurtosis
    spectra = flowgraphs.Sink(stages[0].output_format())
    predictor = gpudsp.predictor.from_period(2048 / rate)
    folder = gpudsp.folder(spectra.format, predictor, 16, device=device)
    folded = flowgraphs.Sink(folder.output_format())
    graph = flowgraphs.connect(source, *stages, folder, folded)
    graph.connect(stages[-1], spectra)
    flowgraphs.run(graph)

    values, kept = spectra.data()[:, 0], np.ones((count // 4, 8), bool)
    for tag in spectra.tags("gpudsp_flagged"):
        length, series = pmt.to_python(tag.value)
        kept[tag.offset : tag.offset + length, series if len(series) else slice(None)] = False
    assert not kept[[0, -1]].any()
    assert not kept[9990:10760, :4].any()
    assert kept[100:-100, :4].mean() > 0.9
    # Spectra that are kept do not depend on the samples that were lost, or lie past the ends.
    longer = np.concatenate([field[-8192:], field, field[:8192]])
    whole = arrays.dedisperse(
        longer.astype("c8"), [3], sample_rate=rate, center_freq=150e6 + rate / 2, channels=4
    )
    errors = np.abs(values - whole[2048:-2048, 0])[:, 0, :4]
    assert errors[kept[:, :4]].max() < 0.2 * np.median(values) < errors.max() / 10
    if kurtosis:
        assert not kept[17_600:19_900, 4:].all(1).any()
    result = folded.bytes().view(np.float32).reshape(2, 8, 16)
    assert_folded(
        result[:1],
        result[1],
        folds.fold(values, (np.arange(len(values) + 1) - 0.5) / 512, 16, kept),
    )


def binary_phase(seconds):
    return 81.003 * seconds + 3 * np.sin(seconds / 90)


def polycos(folder, text=None, **settings):
    middles = ["58849.01123456789", "58849.01192901233"]  # they meet 0.4 s after the start
    path = folder / "polyco.dat"
    path.write_text(
        text or folds.polyco_text(binary_phase, middles, spin=81, **settings), "utf-8", newline=""
    )
    return path


def test_polycos_give_the_phase_on_both_sides_of_their_join(device, tmp_path):
    predictor, values = gpudsp.predictor.from_polyco(polycos(tmp_path)), noise(9000)
    assert (predictor.pulsar, predictor.site, predictor.dm) == ("1909-3744", "7", 10)
    stream = described(telescope="Parkes", exposure_lead=2e-5)
    profiles, counts, marks = fold(device, values, predictor, stream, bins=100)
    phases = binary_phase(1000.25 - 2e-5 + np.arange(9001) / RATE)
    assert_folded(profiles[0], counts[0], folds.fold(values[:, 0], phases, 100))
    epoch = 1000.25 + marks[0].epoch.seconds_since(START)
    assert binary_phase(epoch) == pytest.approx(round(binary_phase(1000.7)), abs=1e-8)
    assert 1 / marks[0].period == pytest.approx(81.003 + np.cos(epoch / 90) / 30, rel=1e-10)


def test_polycos_are_not_followed_across_a_leap_second():
    start = gpudsp.timestamp(1483228799, 0.5)  # in the last second of 2016
    predictor, stream = fixed(), described(start_time=start)
    assert fold("cpu", noise(9000), predictor, stream, bins=16)[1].sum() > 0
    predictor.period, predictor.polycos = 0, [gpudsp.polyco(start, 600, 0, 81, 0, [0, 0])]
    assert fold("cpu", noise(4000), predictor, stream, bins=16)[1].sum() > 0
    with pytest.raises(ValueError, match=r"leap second comes 0\.500 s into"):
        fold("cpu", noise(9000), predictor, stream, bins=16)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", " \n\n").rstrip(),
        lambda text: text.replace("D", "e").replace("  ", "\t"),
        lambda text: "".join(text.splitlines(True)[5:]) + text,
        lambda text: text.replace("000    7 ", "000effelsberg "),
    ],
)
def test_untidy_polycos_are_the_clean_ones(tmp_path, change):
    def numbers(path):
        each = gpudsp.predictor.from_polyco(path).polycos
        return [(repr(one.middle), one.span, one.phase, one.spin, one.coefficients) for one in each]

    clean = numbers(polycos(tmp_path))
    assert len(clean) == 2
    assert numbers(polycos(tmp_path, change(polycos(tmp_path).read_text()))) == clean


@pytest.mark.parametrize("writer", ["tempo", "pint"])
def test_negative_phases_are_read_as_their_writer_means(tmp_path, writer):
    def negative(found):
        return f"-7.{found[1]}" if writer == "pint" else f"-6.{10**6 - int(found[1]):06}"

    clean = gpudsp.predictor.from_polyco(polycos(tmp_path)).polycos
    text, count = re.subn(r"1000000\d{5}\.(\d{6})", negative, polycos(tmp_path).read_text())
    assert count == 2
    read = gpudsp.predictor.from_polyco(polycos(tmp_path, text)).polycos
    assert [each.phase % 1 for each in read] == pytest.approx([each.phase for each in clean])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-12], "line 10: there should be an exponent"),
        (lambda text: "".join(text.splitlines(True)[:4]), "more coefficients"),
        (lambda text: " ", "should be a polyco"),
        (lambda text: "PSRJ J1909-3744\nF0 339.3\n", "line 1: .* with --par"),
        (lambda text: text + text.replace("1909-3744", "0437-4715"), "0437-4715, 1909-3744; name"),
        (lambda text: text + text.replace("    7 ", "    3 "), "the site of the polycos before"),
    ],
)
def test_bad_polycos_are_refused(tmp_path, change, message):
    path = polycos(tmp_path, change(polycos(tmp_path).read_text()))
    with pytest.raises(RuntimeError, match=message):
        gpudsp.predictor.from_polyco(path)


@pytest.mark.parametrize(
    ("site", "fields", "message"),
    [
        ("3", {"telescope": "Parkes"}, "site '3', but the stream is from 'Parkes'"),
        ("t", {"telescope": "DE601"}, "site 't', but the stream is from 'DE601'"),
        ("@", {}, "times are a telescope's"),
        ("7", {"barycentric": True}, "times are the barycentre's"),
        ("7", {"start_time": None}, "need the time"),
        ("7", {"start_time": START.advanced(-60, 1)}, "reaches MJD 58849.010883"),
        ("7", {"start_time": START.advanced(60, 1)}, "covers 58849.011582 to 58849.012276"),
    ],
)
def test_polycos_for_another_place_or_time_are_refused(tmp_path, site, fields, message):
    predictor = gpudsp.predictor.from_polyco(polycos(tmp_path, site=site))
    with pytest.raises(ValueError, match=message):
        fold("cpu", noise(9000), predictor, described(**fields))


def test_polycos_that_disagree_are_refused(tmp_path):
    text = folds.polyco_text(binary_phase, ["58849.01123456789"], spin=81)
    text += folds.polyco_text(lambda t: binary_phase(t) + 0.3, ["58849.01192901233"], spin=81)
    with pytest.raises(ValueError, match=r"differ by 0\.3 turns"):
        fold("cpu", noise(9000), gpudsp.predictor.from_polyco(polycos(tmp_path, text)))


@pytest.mark.parametrize(
    ("period", "settings", "message"),
    [
        (1e-4, {}, "over half of the period"),
        (1, {"subint": 0.5}, "shorter than the period"),
        (1, {"bins": 1}, "from 2 to"),
        (1, {"cut": 1}, "under 1"),
        (float("nan"), {}, "give it in seconds"),
    ],
)
def test_bad_settings_are_refused(period, settings, message):
    with pytest.raises(ValueError, match=message):
        fold("cpu", noise(100), gpudsp.predictor.from_period(period), **settings)


def test_sums_that_do_not_fit_are_refused_at_once():
    with pytest.raises(RuntimeError, match="use fewer bins or channels"):
        fold("cpu", noise(100), fixed(1e7), bins=1 << 20, subint=0)
