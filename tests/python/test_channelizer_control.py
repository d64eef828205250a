# SPDX-License-Identifier: GPL-3.0-or-later
"""Changing channels while they run."""

import threading
from fractions import Fraction

import flowgraphs
import numpy as np
import pmt
import pytest
from channels import Receiver, definition, error_db, kaiser_taps, make, noise, receive, tone
from gnuradio import gpudsp

RATE = 1e6
D = 16
TAPS = kaiser_taps(513, 1 / D)


def two_channels(device, **options):
    channels = [gpudsp.channel(f, RATE / D, taps=TAPS) for f in (1e5, -2e5)]
    return make(channels, fft_size=4096, device=device, **options)


def retuned(x, steps, taps=TAPS, decimation=D):
    """For (first output, frequency) pairs: oscillators that meet at the middle of the filter."""
    expected = np.zeros(-(-len(x) // decimation), complex)
    phase, before = 0, steps[0][1]
    for output, frequency in steps:
        phase += (before - frequency) / RATE * (output * decimation - (len(taps) - 1) / 2)
        whole = definition(x, taps, frequency / RATE, Fraction(1, decimation))
        expected[output:] = whole[output:] * np.exp(-2j * np.pi * phase)
        before = frequency
    return expected


def frequency_tags(sink):
    return [(tag.offset, pmt.to_double(tag.value)) for tag in sink.tags("rx_freq")]


def post(block, **entries):
    block.to_basic_block()._post(pmt.intern("control"), pmt.to_pmt(entries))


@pytest.mark.parametrize("fft_size", [4096, 16 * 125])
@pytest.mark.parametrize("by_message", [False, True])
def test_timed_retunes_land_on_their_own_samples_and_leave_other_channels_alone(
    device, by_message, fft_size
):
    stored, x = noise("cf32", 30_000, seed=1)
    channels = [gpudsp.channel(f, RATE / D, taps=TAPS) for f in (1e5, -2e5)]
    block, untouched = (make(channels, fft_size=fft_size, device=device) for _ in range(2))
    # Out of order; two ten outputs apart; two on one output; and one on a frame's first output.
    hop = fft_size - 512
    changes = [(8161, 3e5), (8001, 123_456.7), (20_000, -4e5), (19_990, 4e5), (7 * hop, 5e4)]
    for at, frequency in changes:
        if by_message:
            post(block, chan=0, freq=frequency, at=at)
        else:
            block.set_frequency(0, frequency, at)
    receiver = Receiver(block, stored, chunk_seed=2)
    got, other = receiver.run()

    steps = sorted([(0, 1e5), (501, 123_456.7), (511, 3e5), (1250, -4e5), (7 * hop // D, 5e4)])
    assert np.abs(got - retuned(x, steps)).max() < 1e-5
    assert frequency_tags(receiver.sinks[0]) == steps
    assert frequency_tags(receiver.sinks[1]) == [(0, -2e5)]
    assert other.tobytes() == receive(untouched, stored)[1].tobytes()


@pytest.mark.parametrize("rate", [50e3, 48e3])
def test_a_tone_keeps_its_phase_through_retunes_filter_changes_and_muting(device, rate):
    block = make([gpudsp.channel(1e5, rate, 20e3, offset=1e3)], device=device)
    block.set_frequency(0, 100_777.7, at=10_007)
    block.set_filter(0, 12e3, at=20_011)
    block.set_muted(0, True, at=30_000)
    block.set_frequency(0, 99_123.4, at=33_333)
    block.set_muted(0, False, at=36_000)
    [got] = receive(block, tone(0.102, 50_000))

    starts = np.ceil(np.array([10_007, 30_000, 33_333, 36_000]) * rate / RATE).astype(int)
    outputs = np.arange(len(got))
    tuned = np.select([outputs < starts[0], outputs < starts[2]], [1e5, 100_777.7], 99_123.4)
    advance = (103e3 - tuned) / rate
    phase = np.cumsum(advance) - advance - 2e3 * block.delay(0)
    expected = np.exp(2j * np.pi * phase)
    expected[starts[1] : starts[3]] = 0
    assert np.abs(got - expected)[int(2 * block.delay(0) * rate) + 1 :].max() < 1e-4
    assert not got[starts[1] : starts[3]].any()


def test_new_taps_apply_from_their_sample_and_rx_time_follows_their_delay(device):
    stored, x = noise("cf32", 20_000, seed=3)
    block = two_channels(device, max_taps=1001)
    longer = kaiser_taps(1001, 0.02)
    block.set_taps(0, longer, at=9000)
    post(block, chan=1, taps=np.ones(4, np.float32), at=4000)
    receiver = Receiver(block, stored, [flowgraphs.time_tag(0, 0)])
    outputs = receiver.run()
    for got, sink, f, taps, first in zip(
        outputs, receiver.sinks, (0.1, -0.2), (longer, np.ones(4)), (563, 250), strict=True
    ):
        assert error_db(got[:first], definition(x, TAPS, f, Fraction(1, D))[:first]) < -100
        assert error_db(got[first:], definition(x, taps, f, Fraction(1, D))[first:]) < -100
        times = [
            (tag.offset, flowgraphs.seconds_after_start(tag) * RATE) for tag in sink.tags("rx_time")
        ]
        assert np.allclose(times, [(0, -256), (first, first * D - (len(taps) - 1) / 2)], atol=1e-6)


@pytest.mark.parametrize("how", ["setter", "list", "pair", "late"])
def test_a_change_at_once_applies_from_the_first_output_not_yet_computed(device, how, capfd):
    stored, x = noise("cf32", 30_000, seed=4)
    block = two_channels(device)
    receiver = Receiver(block, stored, pause_at=8000)
    receiver.graph.start()
    done = 2 * (4096 - 512) // D
    flowgraphs.wait_until(lambda: receiver.sinks[0].nitems_read(0) == done)
    if how == "pair":  # as a click on a Qt sink sends it
        block.to_basic_block()._post(
            pmt.intern("control"), pmt.cons(pmt.intern("freq"), pmt.from_double(3e5))
        )
    elif how == "list":
        block.set_frequencies([3e5, -2e5])
    else:
        block.set_frequency(0, 3e5, at=100 if how == "late" else -1)
    flowgraphs.wait_until(lambda: how == "late" or block.channels()[0].frequency == 3e5)
    receiver.source.resume()
    got, _ = receiver.finish()
    assert error_db(got, retuned(x, [(0, 1e5), (done, 3e5)])) < -100
    assert frequency_tags(receiver.sinks[1]) == [(0, -2e5)]
    assert ("ask earlier" in capfd.readouterr().out) == (how == "late")


def test_changes_before_the_start_are_as_if_the_block_was_made_so(device):
    stored, _ = noise("cf32", 20_000, seed=5)
    tags = gpudsp.description_tags(gpudsp.stream_format("cf32"), flowgraphs.description([0], RATE))
    options = {"max_taps": 3000, "device": device}
    changed = make(gpudsp.channel_list([0, 0, 0], [50e3]), sample_rate=0, **options)
    changed.set_frequencies([1e5, 2e5, 3e5])
    changed.set_bandwidths([20e3, 30e3, 10e3], 4e3)
    changed.set_muted(-1, True)
    changed.set_muted_channels([1])
    like = gpudsp.channel(transition=4e3)
    channels = gpudsp.channel_list([1e5, 2e5, 3e5], [50e3], [20e3, 30e3, 10e3], like)
    channels[1].muted = True
    expected = receive(make(channels, **options), stored)
    assert np.array_equal(receive(changed, stored, tags=tags), expected)
    assert [one.any() for one in expected] == [True, False, True]


def test_retunes_from_another_thread_leave_each_output_as_its_tag_says(device):
    stored, x = noise("cf32", 150_000, seed=6)
    block = two_channels(device, vector_output=True)
    receiver = Receiver(block, stored, chunk_seed=7)
    finished = threading.Event()

    def retune():
        random = np.random.default_rng(8)
        while not finished.wait(0.002):
            block.set_frequency(0, float(random.choice([1e5, 2.5e5, -333_333.3])))

    tuner = threading.Thread(target=retune)
    tuner.start()
    try:
        [rows] = receiver.run()
    finally:
        finished.set()
        tuner.join()
    described = receiver.sinks[0].tags("gpudsp_description")
    steps = [(tag.offset, gpudsp.read_description(tag.value).frequencies[0]) for tag in described]
    assert len(steps) > 1
    assert error_db(rows[:, 0], retuned(x, steps)) < -100
    assert error_db(rows[:, 1], retuned(x, [(0, -2e5)])) < -100


def test_channels_stay_put_when_the_radio_is_retuned(device):
    channels = [gpudsp.channel(f, 50e3) for f in (100.1e6, 99.6e6)]
    block = make(channels, center_freq=100e6, device=device)
    block.set_center_freq(100.3e6, at=20_000)
    x = np.concatenate(
        [tone(0.1, 20_000) + tone(-0.4, 20_000), tone(-0.2, 20_000) + tone(0.3, 20_000)]
    )
    receiver = Receiver(block, x.astype(np.complex64))
    inside, outside = receiver.run()
    assert np.allclose(abs(inside[200:1000]), 1, atol=1e-4)
    assert np.allclose(abs(inside[1200:]), 1, atol=1e-4)
    assert np.allclose(abs(outside[200:1000]), 1, atol=1e-4)
    assert not outside[1000:].any()
    assert frequency_tags(receiver.sinks[0]) == [(0, 100.1e6)]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda b: b.set_frequency(2, 0), "there is no channel 2"),
        (lambda b: b.set_frequency(1, 6e5), "channel 1: the frequency 600000 Hz is outside"),
        (lambda b: b.set_frequency(0, np.nan), "channel 0: frequency is nan"),
        (lambda b: b.set_frequency(0, 0, at=-2), "at is -2"),
        (lambda b: b.set_frequencies([0, 9e5]), "channel 1: the frequency"),
        (lambda b: b.set_frequencies([0]), "1 frequencies for 2 channels"),
        (lambda b: b.set_filter(0, 1e5), "channel 0: bandwidth is 100000"),
        (lambda b: b.set_filter(0, 1e4, 100), "max_taps"),
        (lambda b: b.set_bandwidths([1, 2, 3]), "3 bandwidths for 2 channels"),
        (lambda b: b.set_taps(0, np.ones(600)), "max_taps=600"),
        (lambda b: b.set_taps(0, []), "taps is empty"),
        (lambda b: b.set_center_freq(np.inf), "center_freq is inf"),
        (lambda b: b.set_muted_channels([0, 5]), "there is no channel 5"),
    ],
)
def test_a_bad_change_is_refused_and_changes_nothing(change, words):
    block = two_channels("cpu", center_freq=0)
    with pytest.raises(ValueError, match=words):
        change(block)
    assert [(c.frequency, c.muted, len(c.taps)) for c in block.channels()] == [
        (1e5, False, 513),
        (-2e5, False, 513),
    ]


def test_bad_messages_are_logged_and_the_stream_goes_on(capfd):
    stored, x = noise("cf32", 10_000, seed=9)
    block = two_channels("cpu", center_freq=0)
    cases = [
        ({"freq": 1e3, "gain": 2}, "the key 'gain' is unknown"),
        ({"freq": "high"}, "freq is high"),
        ({"freq": 9e5}, "outside the input's band"),
        ({"chan": 0.5, "mute": True}, "chan is 0.5"),
        ({"mute": 2}, "mute is 2"),
        ({"transition": 1e3}, "give its bandwidth too"),
        ({"taps": 3}, "taps must be a vector"),
        (42, "neither a dictionary nor a pair"),
    ]
    for message, _ in cases:
        block.to_basic_block()._post(pmt.intern("control"), pmt.to_pmt(message))
    got, _ = receive(block, stored)
    assert error_db(got, retuned(x, [(0, 1e5)])) < -100
    log = capfd.readouterr().out
    assert [words for _, words in cases if words not in log] == []


def test_a_timed_retune_is_checked_against_the_centre_at_its_sample():
    block = two_channels("cpu", center_freq=0)
    block.set_center_freq(2e6, at=1000)
    block.set_frequency(0, 2.1e6, at=1000)
    block.set_frequency(0, 4e5, at=999)
    for frequency, at in ((2.1e6, 999), (2.1e6, -1), (4e5, 1001)):
        with pytest.raises(ValueError, match="outside the input's band"):
            block.set_frequency(0, frequency, at)


def test_a_retune_on_every_output_follows_a_chirp(device):
    count = 2000
    frequencies = 1e5 + 0.01 * np.arange(count)
    stored, x = noise("cf32", count * D, seed=10)
    block = two_channels(device)
    for output, frequency in enumerate(frequencies):
        block.set_frequency(0, frequency, at=output * D)
    got, _ = receive(block, stored)

    lags = np.arange(len(TAPS))
    windows = np.concatenate([np.zeros(lags[-1]), x])[np.arange(count)[:, None] * D + lags[::-1]]
    about_middle = np.exp(2j * np.pi * frequencies[:, None] / RATE * (lags - 256))
    phases = (np.cumsum(frequencies) - frequencies) * D / RATE - frequencies[0] * 256 / RATE
    assert error_db(got, (windows * about_middle) @ TAPS * np.exp(-2j * np.pi * phases)) < -100


def test_a_centre_that_is_set_before_the_start_holds_where_the_tags_give_none():
    block = make([gpudsp.channel(100.2e6, 50e3)], device="cpu")
    block.set_center_freq(100.1e6)
    [got] = receive(block, tone(0.1, 20_000))
    assert np.allclose(got[300:], 1, atol=1e-4)


@pytest.mark.parametrize("ats", [(10, -1), (-1, 10), (20, 10)])
def test_of_changes_that_are_all_overdue_the_last_one_asked_for_wins(ats):
    block = two_channels("cpu")
    receiver = Receiver(block, noise("cf32", 20_000, seed=11)[0], pause_at=8000)
    receiver.graph.start()
    flowgraphs.wait_until(lambda: receiver.sinks[0].nitems_read(0) == 448)
    for frequency, at in zip((1e3, 2e3), ats, strict=True):
        block.set_frequency(0, frequency, at)
    receiver.source.resume()
    receiver.finish()
    assert frequency_tags(receiver.sinks[0]) == [(0, 1e5), (448, 2e3)]


def test_a_channel_can_follow_a_radio_to_where_it_will_be_tuned():
    block = make([gpudsp.channel(100.1e6, 50e3)], device="cpu")
    block.prepare(flowgraphs.description([100e6], RATE))
    block.set_frequency(0, 200.1e6, at=10_000)
    tags = [
        flowgraphs.make_tag(at, "rx_freq", pmt.from_double(centre))
        for at, centre in ((0, 100e6), (10_000, 200e6))
    ]
    [got] = receive(block, tone(0.1, 20_000), tags=tags)
    assert np.allclose(np.abs(got.reshape(2, 500)[:, 100:]), 1, atol=1e-4)


def test_timed_changes_do_not_outlive_their_run(capfd):
    stored, x = noise("cf32", 20_000, seed=12)
    block = two_channels("cpu")
    block.set_muted(0, True, at=15_000)
    receive(block, stored[:10_000])
    assert "before 1 timed changes" in capfd.readouterr().out
    assert error_db(receive(block, stored)[0], retuned(x, [(0, 1e5)])) < -100
