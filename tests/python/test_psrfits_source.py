# SPDX-License-Identifier: GPL-3.0-or-later
"""Reading search-mode PSRFITS, and the commands that take it."""

import csv
import gzip
from pathlib import Path

import flowgraphs
import numpy as np
import pmt
import pytest
import reference
import telescope_files as made
from gnuradio import gpudsp
from gnuradio.gpudsp.pipelines import convert, info, search
from gnuradio.gpudsp.plot.waterfall import read_waterfall
from numpy.testing import assert_allclose, assert_array_equal
from psrfits_files import search_file

LEVELS = made.codes((5, 8, 1, 6), 8)
SPECTRA = LEVELS.reshape(-1, 1, 6)
SOUND = search_file(LEVELS, 8)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="in.fits"):
    Path(name).write_bytes(content)
    return name


def read(*paths, **options):
    return flowgraphs.collect(gpudsp.recording_source(paths, **options))


def values_of(content, **options):
    return read(saved(content), **options).data()[:, 0]


def lost_in(sink):
    lost = np.zeros(sink.data()[:, 0, 0].shape, bool)
    for tag in sink.tags("gpudsp_lost"):
        items, first, channels = pmt.to_python(tag.value)
        lost[tag.offset : tag.offset + items, first : first + channels] = True
    return lost


def start_of(path):
    start = gpudsp.describe(path).description.start_time
    return start.seconds - made.START_SECONDS + start.fraction


@pytest.mark.parametrize("polarisations", [1, 4])
@pytest.mark.parametrize(
    "bits, kind, signed",
    [
        *((bits, "B", signed) for bits in (2, 4, 8, 16) for signed in (0, 1)),
        *((1, "B", 0), (1, "X", 0), (16, "I", 1), (32, "J", 1), (32, "E", 1)),
    ],
)
def test_scales_offsets_and_weights_apply_row_by_row(bits, kind, signed, polarisations):
    random, depth = np.random.default_rng(1), min(bits, 16)
    levels = made.codes((3, 8, polarisations, 5), depth) - signed * 2 ** (depth - 1)
    scales, offsets = random.uniform(1, 2, (2, 3, polarisations, 5)).astype(np.float32)
    weights = random.choice([0, 0.5, 1], (3, 5))
    content = search_file(
        levels, bits, scales, offsets, weights, kind=kind, SIGNINT=signed, ZERO_OFF=0.5
    )
    expected = ((levels - 0.5) * scales[:, None] + offsets[:, None]) * weights[:, None, None]
    sink = read(saved(content), start=3, length=18)
    expected = expected.reshape(-1, polarisations, 5)[3:21]
    assert_allclose(sink.data()[:, 0], expected, rtol=1e-6, atol=1e-6)
    assert_array_equal(lost_in(sink), np.repeat(weights == 0, 8, axis=0)[3:21])


def test_long_rows_are_shared_between_threads():
    levels = made.codes((3, 1000, 1, 333), 2)
    assert_array_equal(values_of(search_file(levels, 2)), levels.reshape(-1, 1, 333))


def test_another_programs_side_file_is_left_alone():
    Path("in.fits.json").write_text('{"observer": "Ann"}')
    assert_array_equal(values_of(SOUND, values="unclipped"), SPECTRA)


def test_tzero_makes_16_bits_unsigned():
    content = search_file(LEVELS * 257 - 32768, 16, TZERO6=32768, ZERO_OFF="*")
    assert_array_equal(values_of(content), SPECTRA * 257)


@pytest.mark.parametrize("products, first_signed", [("AABBCRCI", 2), ("IQUV", 1)])
def test_guppis_cross_products_are_signed(products, first_signed):
    levels = made.codes((1, 8, 4, 3), 8)
    levels[:, :, first_signed:] -= 128
    content = search_file(levels, 8, BACKEND="GUPPI", POL_TYPE=products)
    assert_array_equal(values_of(content), levels[0])


def test_a_scale_that_is_no_number_is_a_dead_channel():
    sink = read(saved(search_file(LEVELS, 8, scales=[1, np.nan, 1, 1, np.inf, 1])))
    assert_array_equal(sink.data()[:, 0], SPECTRA * [1, 0, 1, 1, 0, 1])
    assert_array_equal(lost_in(sink).all(0), [0, 1, 0, 0, 1, 0])


def test_the_header_is_described():
    keys = {"STT_OFFS": 0.123456789012, "CHAN_DM": 50.4, "FD_POLN": "CIRC"}
    facts = info.facts(saved(search_file(made.codes((2, 8, 4, 3), 2), 2, **keys)))
    expected = {
        "kind": "psrfits",
        "bits": 2,
        "samples": 16,
        "product": "coherence",
        "dms": [50.4],
        "source_name": "B1749-28",
        "telescope": "Parkes",
        "feeds": "circular",
        "frequencies": [400e6, 399e6, 398e6],
        "channel_width": 1e6,
        "sample_rate": 1000,
        "right_ascension": pytest.approx(268.2441667),
        "declination": pytest.approx(-28.11),
    }
    assert {key: facts[key] for key in expected} == expected
    assert start_of("in.fits") == 0.123456789012


def test_narrow_channels_that_are_listed_as_floats_stay_on_their_grid():
    exact = 2999.97 + 0.0305 * np.arange(64)
    path = saved(search_file(made.codes((1, 8, 1, 64), 8), 8, megahertz=exact, CHAN_BW=0.0305))
    found = gpudsp.describe(path).description
    assert_allclose(np.diff(found.frequencies), 30500, rtol=1e-9)
    assert_allclose(found.frequencies, exact * 1e6, rtol=0, atol=30)


@pytest.mark.parametrize(
    "options, seconds",
    [
        ({"places": 100 + np.arange(5), "NSUBOFFS": "*"}, 0.8),
        ({"places": 0.3 + np.arange(5)}, 0.0024),
        ({"places": [-0.5] * 5, "NSUBOFFS": 100}, 0.8),
        ({"TTYPE1": "OTHER", "NSUBOFFS": 100}, 0.8),
    ],
)
def test_the_first_rows_time_moves_the_start(options, seconds):
    assert_array_equal(values_of(search_file(LEVELS, 8, **options)), SPECTRA)
    assert start_of("in.fits") == pytest.approx(seconds, abs=1e-12)


@pytest.mark.parametrize("total, spectra", [(35, 35), (1, 40), (400, 40), ("*", 40)])
def test_nstot_may_end_the_last_row(total, spectra):
    assert_array_equal(values_of(search_file(LEVELS, 8, NSTOT=total)), SPECTRA[:spectra])


def test_a_sequence_keeps_its_times_across_dropped_rows_and_files():
    places = np.array([2, 3, 5, 6, 9])
    first = saved(search_file(LEVELS[:3], 8, places=places[:3]), "b.fits")
    second = saved(search_file(LEVELS[3:], 8, places=[0, 3], STT_OFFS=0.048), "a.fits")
    other_beam = saved(search_file(LEVELS, 8, places=6 + np.arange(5), IBEAM="2"), "b2.fits")
    groups = gpudsp.group_recordings([second, other_beam, first])
    assert groups == [[first, second], [other_beam]]
    expected = np.zeros((8, 8, 1, 6))
    expected[places - 2] = LEVELS
    source = gpudsp.recording_source([second, first])
    sink = flowgraphs.collect(source)
    assert_array_equal(sink.data()[:, 0], expected.reshape(-1, 1, 6))
    assert_array_equal(lost_in(sink).all(1), ~expected.any((2, 3)).ravel())
    assert source.lost_frames() == 3
    with pytest.raises(RuntimeError, match="beam"):
        gpudsp.recording_source([first, other_beam])


REFUSED = {
    "cut or damaged in the primary": SOUND[:1000],
    "no SUBINT table": SOUND[:2880],
    "cut": SOUND[:4000],
    "holds 2 of the 5 rows": SOUND[: 5760 + 400],
    "holds 5 of the 1000000000000 rows|damaged": search_file(LEVELS, 8, NAXIS2=10**12)[:6520],
    "its header counts 0": search_file(LEVELS, 8, NAXIS2=0),
    "NSBLK 9 x": search_file(LEVELS, 8, NSBLK=9),
    "column DAT_SCL": search_file(LEVELS, 8, NCHAN=12, NSBLK=4),
    "NCHAN is": search_file(LEVELS, 8, NCHAN="*"),
    "NBITS 3": search_file(LEVELS, 8, NBITS=3),
    "TBIN": search_file(LEVELS, 8, TBIN=-1),
    "damaged in the header of extension 1": search_file(LEVELS, 8, NAXIS1=7),
    "no DATA column": search_file(LEVELS, 8, TTYPE6="OTHER"),
    "out of order": search_file(LEVELS, 8, places=[0, 1, 2, 1, 2]),
    "damaged time": search_file(LEVELS, 8, places=[0, 1, 2, 3, np.nan]),
    "a gap may last": search_file(LEVELS, 8, places=[0, 1, 2, 3, 1e6]),
    "damaged DAT_FREQ": search_file(LEVELS, 8, megahertz=np.nan),
    "folded archive": search_file(LEVELS, 8, OBS_MODE="PSR"),
    "not PSRFITS": search_file(LEVELS, 8, FITSTYPE=None, OBS_MODE=None),
    "no known format": gzip.compress(SOUND, mtime=0),
}


@pytest.mark.parametrize("words", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(words):
    with pytest.raises(RuntimeError, match=words) as refusal:
        gpudsp.recording_source([saved(REFUSED[words])])
    assert "in.fits" in str(refusal.value)


def with_card(key, card):
    at = SOUND.index(f"{key:<8}=".encode(), 2880)
    return SOUND[:at] + f"{card:<80}".encode() + SOUND[at + 80 :]


@pytest.mark.parametrize(
    "key, card, words",
    [
        ("TTYPE2", "TTYPE2  =" + "x" * 71, "card 11"),
        ("TTYPE2", "TTYPE2  = (" + " " * 68 + ")", "card 11"),
        ("BITPIX", "BITPIX  = (", "valid BITPIX"),
        ("NAXIS1", "NAXIS1  = -86", "valid NAXIS1"),
        ("NAXIS2", "NAXIS2  = 'five'", "valid NAXIS2"),
        ("PCOUNT", "", "valid PCOUNT"),
        ("TFIELDS", "TFIELDS = 2000000000", "valid TFIELDS"),
    ],
)
def test_a_card_that_cfitsio_cannot_survive_is_refused(key, card, words):
    with pytest.raises(RuntimeError, match=f"in.fits is cut or damaged .*{words}"):
        gpudsp.recording_source([saved(with_card(key, card))])


@pytest.mark.parametrize(
    "key, card",
    [
        ("NAXIS2", "NAXIS2  = +5/ rows"),
        ("TFIELDS", "TFIELDS =   006 / " + "x" * 62),
        ("TTYPE6", "TTYPE6  = 'DATA" + " " * 64 + "'"),
        ("TTYPE6", "TTYPE6  = DATA"),
    ],
)
def test_a_card_in_free_format_is_read(key, card):
    assert_array_equal(values_of(with_card(key, card)), SPECTRA)


@pytest.mark.parametrize(
    "name", ["!a.fits", "a.fits[1]", "a+1", "mem://a", "file://a", " a.fits", "a.gz", "~", "stdin"]
)
def test_names_that_cfitsio_would_interpret_are_plain(name):
    saved(search_file(0 * LEVELS, 8), "a.fits")
    Path(name).parent.mkdir(exist_ok=True)
    settings = {"inputs": saved(SOUND), "output": name, "output_format": "psrfits"}
    convert.run(convert.Settings(**settings))
    assert Path(name).read_bytes().startswith(b"SIMPLE")
    assert_array_equal(read(name).data()[:, 0], SPECTRA)
    assert not read("a.fits").data().any()


def untidy_burst():
    """At 1.5 s and DM 60, in 4 bits of a rising band. Scales jump, and some cells are flagged."""
    random, megahertz = np.random.default_rng(1), 674.0 + 2 * np.arange(64)
    values = random.normal(size=(4096, 64))
    for channel, delay in enumerate(reference.delay(60, megahertz * 1e6, 800e6)):
        middle = round(1000 * (1.5 + delay))
        values[middle - 2 : middle + 3, channel] += 25 / np.sqrt(5 * 64)
    values = 100 + values.reshape(16, 256, 1, 64)
    scales, offsets = random.uniform(0.5, 0.8, (16, 1, 64)), random.uniform(96, 97, (16, 1, 64))
    levels = np.rint((values - offsets[:, None]) / scales[:, None]).clip(0, 15)
    weights = random.uniform(size=(16, 64)) > 0.03
    weights[:, 10:13] = weights[12] = False
    return [
        saved(
            search_file(
                levels[rows], 4, scales[rows], offsets[rows], weights[rows], rows, megahertz
            ),
            f"obs_{rows[0]}.fits",
        )
        for rows in np.split(np.arange(16), [9])
    ]


def test_a_search_finds_only_the_burst_in_an_untidy_sequence(device):
    search.run(search.Settings(inputs=untidy_burst(), output="out", dm=(0, 200), device=device))
    with open("out.csv", newline="") as table:
        (found,) = csv.DictReader(table)
    assert float(found["time_s"]) == pytest.approx(1.5, abs=0.004)
    assert float(found["dm"]) == pytest.approx(60, abs=2)
    assert float(found["snr"]) > 17  # a filterbank of the floats, flagged alike, gives 18


def test_a_picture_shows_the_burst_and_not_the_flags():
    picture = read_waterfall(untidy_burst()[0], start=0, duration=None, dm=60, period=None)
    seconds = np.linspace(*picture.seconds, len(picture.profile))
    assert seconds[picture.profile.argmax()] == pytest.approx(1.5, abs=0.01)
    assert abs(picture.pixels).max() < 10 < picture.profile.max()


def test_real_files(real_data):
    path = str(real_data / "psrfits" / "small.fits")
    sink = read(path)
    values, band = sink.data()[:, 0, 0], sink.description().frequencies
    assert (values.shape, values.sum(dtype=float)) == ((789, 336), 431861)
    assert (list(values[0, :4]), band[0], band[-1]) == ([165, 106, 109, 121], 1465e6, 1130e6)
    assert start_of(path) == pytest.approx(
        (58682 - made.START_MJD) * 86400 + 53595.363776, abs=2e-6
    )

    sink = read(str(real_data / "psrfits" / "test_4pol.fits"))
    values, found = sink.data()[:, 0], sink.description()
    assert (values.shape, values.sum(dtype=float)) == ((200, 4, 512), 39206193)
    assert (found.frequencies[0], found.frequencies[-1]) == (1780e6, 981.5625e6)
    assert (found.product, found.sample_rate) == ("IQUV", pytest.approx(1 / 20.48e-6))
