# SPDX-License-Identifier: GPL-3.0-or-later
"""The sparse FFT block against NumPy. The engine's tests cover many seeds and patterns."""

import flowgraphs
import numpy as np
import pmt
import pytest
from flowgraphs import make_tag, time_tag
from gnuradio import gpudsp
from tones import answers, between_bins, noise, on_bins, random_bins

SIZE = 1 << 16
METHODS = ["sparse", "dense"]


def assert_found(found, bins, coefficients, tolerance=1e-5):
    assert sorted(found.bins) == sorted(bins)
    errors = found.coefficients[np.argsort(found.bins)] - coefficients[np.argsort(bins)]
    assert abs(errors).max() < tolerance


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("chunk_seed", [None, 1])
def test_each_frame_gives_its_bins_as_a_message_and_as_vectors(device, method, chunk_seed):
    bins = np.array([[0, SIZE // 2, SIZE - 1, 1, 777], [5, 6, 7, 40000, 123]])
    coefficients = np.array([5, -4j, 3 + 0.1j, 2, 0.01j])
    samples = np.concatenate([on_bins(SIZE, each, coefficients) for each in bins])
    sinks = [flowgraphs.Sink(gpudsp.stream_format(kind, 8)) for kind in ("rf32", "cf32")]
    block = gpudsp.sparse_fft(SIZE, 8, method, device=device)
    found = answers(block, samples, chunk_seed=chunk_seed, sinks=sinks)

    assert [(each.frame, each.sample, each.method) for each in found] == [
        (0, 0, method),
        (1, SIZE, method),
    ]
    for each, expected in zip(found, bins, strict=True):
        assert list(each.bins) == list(expected)
        np.testing.assert_allclose(each.coefficients, coefficients, atol=1e-5)
        assert each.unexplained < 1e-5
    assert sinks[0].bytes().view(np.int32).reshape(2, 8).tolist() == [
        [*b, -1, -1, -1] for b in bins
    ]
    assert np.array_equal(sinks[1].data()[1].ravel(), [*found[1].coefficients, 0, 0, 0])
    tags = sinks[1].tags("gpudsp_frame")
    assert [(tag.offset, pmt.to_python(tag.value)["method"]) for tag in tags] == [
        (0, method),
        (1, method),
    ]
    assert block.frames() == 2


@pytest.mark.parametrize("k", [1, 100, 4096])
def test_the_dense_method_is_numpys_top_k(device, k):
    samples = noise(4096).astype(np.complex64)
    spectrum = np.fft.fft(samples.astype(complex)) / 4096
    strongest = np.argsort(-abs(spectrum))[:k]
    (found,) = answers(gpudsp.sparse_fft(4096, k, "dense", device=device), samples)
    assert_found(found, strongest, spectrum[strongest], 1e-7)
    assert (np.diff(abs(found.coefficients)) < 1e-8).all()
    left = 1 - (abs(spectrum[strongest]) ** 2).sum() / (abs(spectrum) ** 2).sum()
    assert found.unexplained == pytest.approx(left, abs=1e-5)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1, 1e-25, 1e25])
def test_double_precision_at_any_scale(device, method, scale):
    bins, coefficients = random_bins(SIZE, 30)
    samples = on_bins(SIZE, bins, scale * coefficients, complex)
    block = gpudsp.sparse_fft(SIZE, 40, method, sample_type="cf64", device=device)
    assert_found(answers(block, samples)[0], bins, scale * coefficients, 1e-11 * scale)


def test_weak_tones_are_found_beside_strong_ones(device):
    size = 1 << 20
    bins, coefficients = random_bins(size, 40)
    coefficients[:2] *= 1e-4
    block = gpudsp.sparse_fft(size, 40, "sparse", device=device)
    assert_found(answers(block, on_bins(size, bins, coefficients))[0], bins, coefficients)


def test_the_sparse_method_works_in_noise_and_reports_it(device):
    bins, coefficients = random_bins(SIZE, 16)
    samples = (on_bins(SIZE, bins, coefficients) + noise(SIZE)).astype(np.complex64)
    (found,) = answers(gpudsp.sparse_fft(SIZE, 32, "sparse", device=device), samples)
    assert_found(found, bins, coefficients, 0.1)
    assert found.unexplained == pytest.approx(1 / 17, rel=0.25)


def test_noise_and_zeros_have_no_sparse_bins(device):
    samples = np.concatenate([noise(20 * SIZE), np.zeros(SIZE)]).astype(np.complex64)
    found = answers(gpudsp.sparse_fft(SIZE, 16, "sparse", device=device), samples)
    assert [len(each.bins) for each in found] == [0] * 21
    assert [each.unexplained for each in found] == [1] * 20 + [0]


@pytest.mark.parametrize("method", METHODS)
def test_integers_are_scaled_to_one(device, method):
    bins, coefficients = random_bins(SIZE, 4)
    parts = on_bins(SIZE, bins, 0.2 * coefficients).view(np.float32).reshape(-1, 2)
    block = gpudsp.sparse_fft(SIZE, 4, method, sample_type="cs16", device=device)
    (found,) = answers(block, np.round(parts * 32768).astype(np.int16))
    assert_found(found, bins, 0.2 * coefficients)


@pytest.mark.parametrize(
    "tuning",
    [
        {"buckets": 2048, "location_loops": 5, "estimation_loops": 12, "votes": 5},
        {"filter_size": 4096, "filter_loops": 3, "tolerance": 1e-8},
        {"filter_size": 0, "location_loops": 12, "votes": 9, "estimation_loops": 7},
    ],
    ids=str,
)
def test_experts_set_the_parameters(device, tuning):
    bins, coefficients = random_bins(SIZE, 20)
    block = gpudsp.sparse_fft(
        SIZE, 20, "sparse", tuning=gpudsp.sparse_tuning(**tuning), device=device
    )
    assert {name: getattr(block.tuning(), name) for name in tuning} == tuning
    assert_found(answers(block, on_bins(SIZE, bins, coefficients))[0], bins, coefficients)


def test_a_seed_repeats_to_the_bit_and_another_differs(device):
    size = 1 << 20
    samples = (on_bins(size, *random_bins(size, 500)) + noise(size)).astype(np.complex64)

    def run(seed):
        (found,) = answers(
            gpudsp.sparse_fft(size, 500, "sparse", seed=seed, device=device), samples
        )
        assert len(found.bins) == 500
        return found.bins.tobytes(), found.coefficients.tobytes(), found.unexplained

    assert run(1) == run(1) != run(2)


class TestAuto:
    """At a size where the sparse method is the faster on any device."""

    SIZE = 1 << 23
    BINS, COEFFICIENTS = random_bins(SIZE, 10)

    def run(self, samples, device, **options):
        block = gpudsp.sparse_fft(self.SIZE, 10, device=device, **options)
        return answers(block, samples.astype(np.complex64))

    def test_it_keeps_an_answer_that_passes_and_redoes_those_that_fail(self, device):
        clean = on_bins(self.SIZE, self.BINS, self.COEFFICIENTS)
        leaky = between_bins(self.SIZE, self.BINS + 0.3, self.COEFFICIENTS)
        burst = clean.copy()
        burst[12345] = 3000  # a tenth of the energy, in a sample that the check does not read
        found = self.run(np.concatenate([clean, leaky, burst]), device)

        assert [each.method for each in found] == ["sparse", "dense", "dense"]
        assert_found(found[0], self.BINS, self.COEFFICIENTS)
        assert_found(found[1], self.BINS, np.fft.fft(leaky)[self.BINS] / self.SIZE)
        assert found[2].unexplained == pytest.approx(0.097, abs=0.003)

    def test_the_fraction_is_settable(self, device):
        samples = on_bins(self.SIZE, self.BINS, self.COEFFICIENTS) + 0.7 * noise(self.SIZE)
        assert self.run(samples, device)[0].method == "dense"
        assert self.run(samples, device, max_unexplained=0.1)[0].method == "sparse"

    def test_it_is_dense_where_that_is_faster(self, device):
        samples = on_bins(4096, *random_bins(4096, 200))
        assert answers(gpudsp.sparse_fft(4096, 200, device=device), samples)[0].method == "dense"


@pytest.mark.parametrize("method", METHODS)
def test_a_block_on_the_same_device_may_feed_it(device, method):
    bins, coefficients = random_bins(SIZE, 10)
    samples = np.tile(on_bins(SIZE, bins, coefficients), 3)
    doubler = gpudsp.unpacker(gpudsp.stream_format("cf32"), 2, device=device)
    found = answers(gpudsp.sparse_fft(SIZE, 10, method, device=device), samples, before=[doubler])
    assert len(found) == 3
    assert_found(found[2], bins, 2 * coefficients)


@pytest.mark.parametrize(("method", "few"), [("sparse", 0), ("dense", 2), ("auto", 2)])
def test_nan_samples_count_as_zero_and_are_reported(device, method, few, capfd):
    bins, coefficients = random_bins(SIZE, 3)
    samples = np.tile(on_bins(SIZE, bins, coefficients), 3)
    samples[SIZE + 5 : SIZE + 133], samples[-1], samples[-9] = np.nan, 1j * np.inf, np.nan
    found = answers(gpudsp.sparse_fft(SIZE, 3, method, device=device), samples)
    assert [each.not_finite for each in found] == [0, 128, few]
    for each in found:
        assert_found(each, bins, coefficients, 2e-2)
    assert "frame 1 has 128 NaN or infinite samples" in capfd.readouterr().out


@pytest.mark.parametrize("outputs", [0, 1])
def test_short_frames_are_reported_and_times_stay_true(device, outputs, capfd):
    frame = on_bins(4096, [9], [1])
    samples = np.concatenate([frame, frame[:100], frame, frame, frame[:7]])
    tags = [
        make_tag(0, "rx_rate", pmt.from_double(4096)),
        time_tag(0, 0),
        make_tag(4100, "mark", pmt.PMT_T),
        time_tag(4196, 10),
    ]
    sinks = [flowgraphs.Sink(gpudsp.stream_format("rf32", 2))][:outputs]
    found = answers(gpudsp.sparse_fft(4096, 2, device=device), samples, tags, sinks=sinks)

    assert [each.sample for each in found] == [0, 4196, 8292]
    assert [each.time[0] - flowgraphs.START_SECONDS for each in found] == [0, 10, 11]
    log = capfd.readouterr().out
    assert "a retune or a gap came 100 samples into a frame of 4096" in log
    assert "the stream ended 7 samples into a frame of 4096" in log
    for sink in sinks:
        times = [(tag.offset, flowgraphs.seconds_after_start(tag)) for tag in sink.tags("rx_time")]
        assert times == [(0, 0), (1, 10)]
        assert [tag.offset for tag in sink.tags("mark")] == [1]


def test_a_flowgraph_without_stream_outputs_runs_twice(device):
    source = flowgraphs.Source(np.tile(on_bins(4096, [9], [1]), 3))
    block = gpudsp.sparse_fft(4096, 2, device=device)
    graph = flowgraphs.connect(source, block)
    for _ in range(2):
        flowgraphs.run(graph)
        assert (block.frames(), block.error()) == (3, "")
        source.rewind()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"size": 5000}, "size is 5000, which is not supported; .* such as 8192"),
        ({"size": 2048}, "from 4096 to 134217728"),
        ({"size": 1 << 28}, "not supported"),
        ({"size": -1}, "not supported"),
        ({"size": 4096, "k": 4097}, "k is 4097, but a frame has only 4096 bins"),
        ({"k": 0}, "k is 0"),
        ({"k": 50001}, "from 1 to 50000"),
        ({"k": 5000, "method": "sparse"}, "at most 4096 .* use method auto"),
        ({"method": "fast"}, "method 'fast' is unknown; use auto, sparse or dense"),
        ({"max_unexplained": np.nan}, "max_unexplained is nan"),
        ({"sample_type": "rf32"}, "the tone finder takes real ones"),
        ({"sample_type": "cu4"}, "unpack it"),
        ({"precision": "half"}, "precision 'half' is unknown"),
        ({"tuning": gpudsp.sparse_tuning(buckets=1000)}, "buckets is 1000"),
        ({"tuning": gpudsp.sparse_tuning(filter_size=SIZE * 2)}, "filter_size is 131072"),
        ({"tuning": gpudsp.sparse_tuning(location_loops=33)}, "location_loops is 33"),
        ({"tuning": gpudsp.sparse_tuning(location_loops=3, votes=4)}, "votes is 4"),
        ({"tuning": gpudsp.sparse_tuning(tolerance=0.5)}, "tolerance is 0.5"),
        ({"size": 1 << 27, "tuning": gpudsp.sparse_tuning(64, 2, filter_size=0)}, "by chance"),
    ],
    ids=str,
)
def test_bad_arguments_are_named(arguments, words):
    with pytest.raises(ValueError, match=words):
        gpudsp.sparse_fft(**{"size": SIZE, "k": 16, "device": "cpu", **arguments})


@pytest.mark.parametrize(
    "size, k, frames", [(4096, 64, 60), (4096, 256, 20), (1 << 14, 600, 5), (SIZE, 2000, 3)]
)
def test_slight_noise_neither_adds_nor_hides_tones_where_buckets_are_narrow(
    device, size, k, frames
):
    bins, coefficients = random_bins(size, 5)
    samples = np.tile(on_bins(size, bins, coefficients), frames) + 0.01 * noise(frames * size)
    found = answers(gpudsp.sparse_fft(size, k, "sparse", device=device), samples.astype("c8"))
    assert len(found) == frames
    for each in found:
        assert_found(each, bins, coefficients, 1e-3)


def test_a_tuning_that_would_take_minutes_is_refused():
    with pytest.raises(ValueError, match="by chance"):
        gpudsp.sparse_fft(1 << 20, 4, tuning=gpudsp.sparse_tuning(buckets=16, location_loops=1))


@pytest.mark.parametrize("method", METHODS)
def test_a_scale_beyond_the_arithmetic_gives_a_warning_and_no_tones(device, method, capfd):
    bins, coefficients = random_bins(SIZE, 4)
    scales = [1e35, 1e-36, 9e29, 1e-32]
    samples = np.concatenate([on_bins(SIZE, bins, coefficients * scale) for scale in scales])
    found = answers(gpudsp.sparse_fft(SIZE, 4, method, device=device), samples)
    assert [(len(each.bins), each.unexplained) for each in found[:2]] == [(0, 1), (0, 1)]
    assert "frame 0 has an rms of 2e+35" in capfd.readouterr().out
    for each, scale in zip(found[2:], scales[2:], strict=True):
        assert_found(each, bins, coefficients * scale, 1e-5 * scale)
