# SPDX-License-Identifier: GPL-3.0-or-later
"""The spectrum block, against Welch's method in float64."""

import flowgraphs
import numpy as np
import pmt
import pytest
from channels import hann, welch
from flowgraphs import Sink, Source, make_tag, time_tag
from gnuradio import gpudsp

RATE = 48000.0
CENTER = 14e6
ZERO_AND_SCALE = {
    "s8": (0, 128),
    "u8": (127.5, 127.5),
    "s16": (0, 32768),
    "u16": (32767.5, 32767.5),
    "f32": (0, 1),
}


def noise(sample_type, count, channels=1, seed=1):
    """Items over the encoding's whole range, and the samples that they stand for."""
    zero, scale = ZERO_AND_SCALE[sample_type[1:]]
    shape = (count, channels, 2 if sample_type[0] == "c" else 1)
    stored = zero + scale * np.random.default_rng(seed).uniform(-1, 1, shape)
    items = stored.astype(flowgraphs.VALUE_TYPES[sample_type[1:]])
    parts = (items.astype(float) - zero) / scale
    return items, (parts.view(complex) if sample_type[0] == "c" else parts)[..., 0]


def tone(cycles_a_sample, count, amplitude=1.0):
    return amplitude * np.exp(1j * (2 * np.pi * cycles_a_sample * np.arange(count) + 0.3))


def run(items, sample_type, device, tags=(), channels=1, chunk_seed=None, **settings):
    """The block and its sink, after a run."""
    block = gpudsp.spectrum(gpudsp.stream_format(sample_type, channels), device=device, **settings)
    return block, flowgraphs.collect(Source(items, tags, chunk_seed), block, chunk_seed=chunk_seed)


def vectors(sink):
    return sink.data()[:, 0, :, 0]


def spectra(samples, device, **settings):
    if np.iscomplexobj(samples):
        return vectors(run(samples.astype(np.complex64), "cf32", device, **settings)[1])
    return vectors(run(samples.astype(np.float32), "rf32", device, **settings)[1])


def described(sample_type, frequencies=(CENTER,), offset=0, **fields):
    format = gpudsp.stream_format(sample_type, len(frequencies))
    description = flowgraphs.description(frequencies, RATE, **fields)
    description.start_time = description.start_time.advanced(offset, RATE)
    return gpudsp.description_tags(format, description, offset)


def assert_close(got, expected):
    assert got.shape == expected.shape
    np.testing.assert_allclose(got, expected, rtol=1e-5, atol=1e-5 * expected.mean())


def values_of(sink, key):
    return [(tag.offset, pmt.to_python(tag.value)) for tag in sink.tags(key)]


class TestLevels:
    @pytest.mark.parametrize("kind", "cr")
    @pytest.mark.parametrize("encoding", ZERO_AND_SCALE)
    def test_every_encoding_matches_the_reference(self, device, kind, encoding):
        items, samples = noise(kind + encoding, 5000, channels=3)
        settings = {"size": 256, "averages": 4, "overlap": 77, "channel": 2}
        _, sink = run(items, kind + encoding, device, channels=3, **settings)
        assert_close(vectors(sink), welch(samples[:, 2], hann(256), 4, 77))

    @pytest.mark.parametrize("sample_type", ["cs16", "rs16"])
    @pytest.mark.parametrize(
        ("size", "averages", "overlap", "count"),
        [
            (4, 1, 0, 50),
            (6, 100, 5, 999),
            (1009, 3, 0, 9000),
            (1000, 150, 500, 200_000),
            (1 << 20, 2, 1 << 19, (1 << 21) + 5),
        ],
    )
    def test_any_size_matches_the_reference(
        self, device, sample_type, size, averages, overlap, count
    ):
        items, samples = noise(sample_type, count)
        _, sink = run(items, sample_type, device, size=size, averages=averages, overlap=overlap)
        assert_close(vectors(sink), welch(samples[:, 0], hann(size), averages, overlap))

    @pytest.mark.parametrize("scale", ["power", "magnitude", "density"])
    @pytest.mark.parametrize("sample_type", ["cf32", "rf32"])
    def test_each_scale_with_a_given_window_and_in_decibels(self, device, sample_type, scale):
        samples = noise(sample_type, 3000)[1][:, 0]
        window = 1e30 * np.kaiser(128, 7)
        settings = {"size": 128, "averages": 9, "scale": scale, "sample_rate": RATE}
        expected = welch(samples, window, 9, scale=scale, rate=RATE)

        assert_close(spectra(samples, device, window=window, **settings), expected)
        decibels = spectra(samples, device, window=window, decibels=True, **settings)
        per_decade = 20 if scale == "magnitude" else 10
        np.testing.assert_allclose(decibels, per_decade * np.log10(expected), atol=1e-4)

    @pytest.mark.parametrize(
        ("window", "noise_bandwidth"),
        [
            ("rectangular", 1),
            ("hann", 1.5),
            ("hamming", 1.3628),
            ("blackman", 1.7268),
            ("blackman-harris", 2.0044),
            ("flat-top", 3.7702),
        ],
    )
    def test_a_tone_reads_its_power_under_every_window(self, device, window, noise_bandwidth):
        samples = tone(-10 / 64, 64, 0.5).astype(np.complex64)
        block, sink = run(samples, "cf32", device, size=64, window=window)
        power = vectors(sink)[0]

        assert power[32 - 10] == pytest.approx(0.25, rel=1e-5)
        assert power.sum() / 0.25 == pytest.approx(noise_bandwidth, abs=1e-4)
        assert block.noise_bandwidth() == pytest.approx(noise_bandwidth, abs=1e-4)

    @pytest.mark.parametrize(
        ("scale", "constant", "cosine"), [("power", 0.01, 0.125), ("magnitude", 0.1, 0.5)]
    )
    def test_a_real_cosine_and_a_constant(self, device, scale, constant, cosine):
        levels = spectra(0.1 + tone(10 / 64, 64, 0.5).real, device, size=64, scale=scale)[0]
        assert len(levels) == 32
        assert levels[[0, 10]] == pytest.approx([constant, cosine], rel=1e-5)

    def test_flat_top_reads_a_tone_between_bins(self, device):
        levels = spectra(tone(10.5 / 64, 64), device, size=64, window="flat-top", decibels=True)
        assert levels.max() == pytest.approx(0, abs=0.02)

    def test_a_weak_tone_shows_beside_a_strong_one(self, device):
        samples = (tone(100 / 4096, 4096) + tone(1948 / 4096, 4096, 1e-5)).real
        levels = spectra(samples, device, size=4096, scale="magnitude", decibels=True)[0]
        assert levels[[100, 1948]] == pytest.approx([0, -100], abs=0.2)

    def test_silence_has_finite_decibels(self, device):
        assert spectra(np.zeros(8), device, size=8, decibels=True) == pytest.approx(-300)

    def test_a_million_averages_lose_no_precision(self, device):
        samples = np.full(1_000_100, 0.3, np.float32)
        levels = spectra(samples, device, size=8, overlap=7, averages=1_000_000)
        assert levels[:, 0] == pytest.approx([0.09, 0.09], rel=3e-6)


class TestStreams:
    @pytest.mark.parametrize(
        ("sample_type", "size", "averages", "overlap"),
        [("cs8", 100, 1, 0), ("rs16", 64, 150, 21), ("rf32", 45, 7, 0), ("cf32", 2048, 700, 2000)],
    )
    def test_cutting_changes_no_bit(self, device, sample_type, size, averages, overlap):
        items, _ = noise(sample_type, 60_000)
        settings = {"size": size, "averages": averages, "overlap": overlap}
        whole, cut = (
            vectors(run(items, sample_type, device, chunk_seed=seed, **settings)[1])
            for seed in (None, 5)
        )
        assert len(whole) > 1
        assert whole.tobytes() == cut.tobytes()

    def test_more_vectors_than_the_ring_holds_all_arrive(self, device):
        items, samples = noise("cs8", 10_000)
        _, sink = run(items, "cs8", device, size=1024, overlap=1023)
        assert len(vectors(sink)) == 10_000 - 1023
        assert_close(vectors(sink)[::97], welch(samples[:, 0], hann(1024), overlap=1024 - 97))

    def test_a_vector_leaves_as_soon_as_its_last_sample_is_in(self, device):
        block = gpudsp.spectrum(gpudsp.stream_format("rs16"), 64, 5, overlap=16, device=device)
        source = Source(noise("rs16", 1000)[0], pause_at=2 * 5 * 48 + 16)
        sink = Sink(block.output_format())
        graph = flowgraphs.connect(source, block, sink)
        graph.start()
        try:
            flowgraphs.wait_until(lambda: len(sink.data()) == 2)
        finally:
            source.resume()
            flowgraphs.wait(graph)
        assert len(sink.data()) == 4

    @pytest.mark.parametrize("count", [0, 63])
    def test_too_few_samples_give_no_vector(self, device, count):
        assert spectra(np.ones(count), device, size=64).shape == (0, 32)

    @pytest.mark.parametrize(("sample_type", "size"), [("cf32", 64), ("rf32", 64), ("rf32", 63)])
    def test_nan_spoils_only_its_own_vector(self, device, sample_type, size):
        samples = noise(sample_type, 12 * size)[1][:, 0]
        settings = {"size": size, "averages": 3, "decibels": True}
        clean = spectra(samples, device, **settings)
        samples[5 * size + 20] = np.nan
        spoiled = spectra(samples, device, **settings)

        assert np.isnan(spoiled[1]).all()
        assert np.array_equal(spoiled[[0, 2, 3]], clean[[0, 2, 3]])

    def test_a_second_run_starts_afresh(self, device):
        block = gpudsp.spectrum(gpudsp.stream_format("cs8"), 64, 4, device=device)
        source = Source(noise("cs8", 700)[0])
        sink = Sink(block.output_format())
        graph = flowgraphs.connect(source, block, sink)
        flowgraphs.run(graph)
        source.rewind()
        flowgraphs.run(graph)
        assert len(sink.data()) == 6
        assert np.array_equal(sink.data()[:3], sink.data()[3:])


class TestTags:
    @pytest.mark.parametrize("lower_sideband", [False, True])
    @pytest.mark.parametrize("size", [64, 75])
    @pytest.mark.parametrize("sample_type", ["cf32", "rf32"])
    def test_a_tone_lies_at_its_frequency(self, device, sample_type, size, lower_sideband):
        samples = tone(9 / size, size).astype(np.complex64)
        items = samples if sample_type == "cf32" else samples.real
        tags = described(sample_type, lower_sideband=lower_sideband)
        block, sink = run(items, sample_type, device, tags, size=size)
        axis = np.array(block.frequencies())

        offset = 9 * RATE / size * (-1 if lower_sideband else 1)
        assert axis[vectors(sink)[0].argmax()] == pytest.approx(CENTER + offset, abs=1e-6)
        assert np.diff(axis) == pytest.approx(RATE / size)
        assert values_of(sink, "rx_freq") == [(0, pytest.approx(axis.mean(), abs=1e-6))]
        assert not sink.description().lower_sideband

    @pytest.mark.parametrize("kind", ["complex", "real", "vector"])
    def test_a_tone_keeps_its_frequency_and_level_through_a_channelizer(self, device, kind):
        channels = [
            gpudsp.channel(CENTER + offset, 6400, real=kind == "real") for offset in (-9000, 5000)
        ]
        channels = channels if kind == "vector" else channels[1:]
        channelizer = gpudsp.channelizer(
            gpudsp.stream_format("cf32"), channels, vector_output=kind == "vector", device=device
        )
        settings = {"scale": "magnitude", "channel": len(channels) - 1, "device": device}
        block = gpudsp.spectrum(channelizer.output_format(), 64, **settings)
        source = Source(tone(5300 / RATE, 20_000, 0.5).astype(np.complex64), described("cf32"))
        levels = vectors(flowgraphs.collect(source, channelizer, block))[20]

        assert block.frequencies()[levels.argmax()] == pytest.approx(CENTER + 5300, abs=1e-6)
        assert levels.max() == pytest.approx(0.5, rel=1e-3)

    def test_the_next_block_rebuilds_the_axis_from_one_frequency(self):
        block = gpudsp.spectrum(gpudsp.stream_format("cs8"), 64, 3, overlap=14, device="cpu")
        source = Source(noise("cs8", 500)[0], described("cs8"))
        after = gpudsp.unpacker(block.output_format(), device="cpu")
        sink = flowgraphs.collect(source, block, after)

        assert sink.description().frequencies == pytest.approx(block.frequencies(), abs=1e-6)
        assert values_of(sink, "rx_rate") == [(0, RATE / 150)]
        assert flowgraphs.seconds_after_start(sink.tags("rx_time")[0]) == 0
        assert len(block.prepare(flowgraphs.description([CENTER], RATE)).frequencies) == 1

    @pytest.mark.parametrize(
        ("change", "seconds", "center"),
        [
            (make_tag(1000, "rx_freq", pmt.from_double(7e6)), 1000 / RATE, 7e6),
            (time_tag(1000, 5), 5, CENTER),
        ],
        ids=["retune", "gap"],
    )
    def test_a_change_ends_the_average(self, device, change, seconds, center):
        items, samples = noise("cs16", 2000)
        block, sink = run(items, "cs16", device, [*described("cs16"), change], size=64, averages=6)

        halves = [welch(half, hann(64), 6) for half in samples.reshape(2, -1)]
        assert_close(vectors(sink), np.concatenate(halves))
        times = [(tag.offset, flowgraphs.seconds_after_start(tag)) for tag in sink.tags("rx_time")]
        assert times == [(0, 0), (3, pytest.approx(seconds, abs=1e-9))]
        assert block.frequencies()[32] == center

    def test_retuning_another_channel_does_not(self):
        tags = [*described("cs8", [1e6, 2e6]), *described("cs8", [1.5e6, 2e6], offset=100)]
        items, samples = noise("cs8", 256, channels=2)
        block, sink = run(items, "cs8", "cpu", tags, channels=2, channel=1, size=64, averages=4)
        assert_close(vectors(sink), welch(samples[:, 1], hann(64), 4))
        assert block.frequencies()[32] == 2e6

    @pytest.mark.parametrize("chunk_seed", [None, 3])
    def test_other_tags_move_to_their_vector_or_the_next(self, chunk_seed):
        tags = [make_tag(offset, "mark", pmt.from_long(offset)) for offset in (127, 128, 270, 430)]
        tags += [*described("cs8"), time_tag(300, 5)]
        items, _ = noise("cs8", 600)
        _, sink = run(items, "cs8", "cpu", tags, chunk_seed=chunk_seed, size=64, averages=2)
        assert values_of(sink, "mark") == [(0, 127), (1, 128), (2, 270), (3, 430)]

    def test_parameters_overrule_the_tags(self):
        settings = {"size": 4, "sample_rate": 8, "center_freq": 0}
        block, sink = run(noise("cs8", 8)[0], "cs8", "cpu", described("cs8"), **settings)
        assert block.frequencies() == [-4, -2, 0, 2]
        assert values_of(sink, "rx_rate") == [(0, 2)]

    def test_the_axis_needs_a_rate(self):
        block = gpudsp.spectrum(gpudsp.stream_format("rs16"), 4, device="cpu")
        with pytest.raises(RuntimeError, match="give sample_rate"):
            block.frequencies()
        block.prepare(flowgraphs.description([100], 8))
        assert block.frequencies() == [100, 102]


class TestRefusals:
    @pytest.mark.parametrize(
        ("settings", "words"),
        [
            ({"size": 0}, "size is 0"),
            ({"size": 1 << 23}, "size is 8388608"),
            ({"size": 1_000_001}, "size is 1000001.*power of two"),
            ({"averages": 0}, "averages is 0"),
            ({"averages": 1 << 62}, "averages is"),
            ({"overlap": 1024}, "overlap is 1024"),
            ({"overlap": -1}, "overlap is -1"),
            ({"window": "kaiser"}, "window 'kaiser' is unknown.*hann"),
            ({"window": []}, "window has 0 values"),
            ({"size": 4, "window": [1, np.nan, 1, 1]}, "window value 1 is nan"),
            ({"size": 4, "window": [0, 0, 0, 0]}, "window is all zeros"),
            ({"size": 4, "window": [1, -1, 1, -1]}, "window sums to 0"),
            ({"scale": "dB"}, "scale 'dB' is unknown"),
            ({"channel": 1}, "channel is 1"),
            ({"sample_rate": np.nan}, "sample_rate is nan"),
            ({"sample_rate": -1}, "sample_rate is -1"),
            ({"center_freq": np.nan}, "center_freq is nan"),
            ({"format": gpudsp.stream_format("cs8", 4, 2)}, "one polarisation"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_a_bad_argument_is_named(self, settings, words):
        with pytest.raises(ValueError, match=words):
            gpudsp.spectrum(**{"format": gpudsp.stream_format("cf32"), "device": "cpu", **settings})

    @pytest.mark.parametrize(
        ("tags", "words"),
        [
            ({}, "density needs the input's rate"),
            ({"rx_rate": np.nan}, "rate is nan"),
            ({"rx_rate": RATE, "rx_freq": np.inf}, "give center_freq"),
        ],
    )
    def test_bad_or_missing_tags_fail_the_run(self, tags, words):
        block = gpudsp.spectrum(gpudsp.stream_format("cs8"), 64, scale="density", device="cpu")
        tags = [make_tag(0, key, pmt.from_double(value)) for key, value in tags.items()]
        flowgraphs.run_chain(Source(noise("cs8", 200)[0], tags), block, Sink(block.output_format()))
        assert words in block.error()
