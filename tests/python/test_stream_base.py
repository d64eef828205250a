# SPDX-License-Identifier: GPL-3.0-or-later
"""Edges, tags, errors and restarts, seen through chains of the simplest block."""

import time

import flowgraphs
import numpy as np
import pmt
import pytest
from flowgraphs import Sink, Source, collect, make_tag
from gnuradio import blocks, filter, gpudsp, gr
from reference import subbands

FLOAT = gpudsp.stream_format("rf32")
LARGEST_RING = 64 << 20
# A prime, so that what an earlier lap left in a ring never looks right.
PERIOD = 100_003
PATTERN = np.random.default_rng(1).integers(-1000, 1000, PERIOD).astype(np.float32)


class PatternChecker(gr.sync_block):
    """Compares floats with the endless pattern as they pass, so that none has to be kept."""

    def __init__(self, gain, width=1, delay=0):
        super().__init__("pattern_checker", [(np.float32, (width,))], None)
        self._two_periods = np.tile(gain * PATTERN, 2)
        self._delay = delay
        self.values = self.wrong = 0

    def work(self, input_items, output_items):
        items = input_items[0][: PERIOD // input_items[0].shape[1]]
        first = (self.values - self._delay) % PERIOD
        differs = items.ravel() != self._two_periods[first : first + items.size]
        self.wrong += np.count_nonzero(differs[max(0, self._delay - self.values) :])
        self.values += items.size
        return len(items)


def pattern_source(width=1):
    """Two blocks that play over three laps of the largest ring, and the floats in that."""
    items = 3 * LARGEST_RING // (4 * width) + 12345
    source = blocks.vector_source_f(np.tile(PATTERN, width).tolist(), True, width)
    return (source, blocks.head(4 * width, items)), items * width


def ramp(count):
    return np.arange(count, dtype=np.float32)


@pytest.mark.parametrize("sample_type", ["rs8", "cu8", "cs16", "ru16", "cf32"])
def test_each_encoding_is_unpacked_in_its_own_units(device, sample_type):
    format = gpudsp.stream_format(sample_type, 3, 2)
    stored = np.random.default_rng(2).integers(-40000, 40000, (5001, format.values))
    stored = stored.astype(flowgraphs.VALUE_TYPES[sample_type[1:]])
    zero = {"cu8": 127.5, "ru16": 32767.5}.get(sample_type, 0)
    output = collect(Source(stored), gpudsp.unpacker(format, 0.5, device)).data()
    np.testing.assert_array_equal(output.view(np.float32).ravel(), (stored.ravel() - zero) / 2)


@pytest.mark.parametrize("count", [0, 1, 8191, 1_000_003])
def test_the_tail_is_flushed(device, count):
    chain = [gpudsp.unpacker(FLOAT, 2, device) for _ in range(3)]
    output = collect(Source(ramp(count)), *chain).data()
    np.testing.assert_array_equal(output.ravel(), 8 * ramp(count))


@pytest.mark.parametrize("width", [1, 7])
def test_a_chain_across_devices_is_exact_over_several_ring_laps(device, width):
    format = gpudsp.stream_format("rf32", width)
    source, total = pattern_source(width)
    chain = [gpudsp.unpacker(format, 2, where) for where in (device, device, "cpu", device)]
    checker = PatternChecker(16, width)
    flowgraphs.run_chain(*source, *chain, checker)
    assert (chain[0].error(), checker.values, checker.wrong) == ("", total, 0)


def test_any_mix_of_readers_is_exact_over_several_ring_laps(device):
    source, total = pattern_source()
    writer = gpudsp.unpacker(FLOAT, 2, device)
    graph = flowgraphs.connect(*source, writer)
    branches = {
        "same device": (gpudsp.unpacker(FLOAT, 3, device), PatternChecker(6)),
        "CPU": (gpudsp.unpacker(FLOAT, 5, "cpu"), PatternChecker(10)),
        "stock": (blocks.multiply_const_ff(7), PatternChecker(14)),
        "history": (filter.fir_filter_fff(1, [0] * 5 + [1]), PatternChecker(2, delay=5)),
    }
    for branch in branches.values():
        graph.connect(writer, *branch)
    flowgraphs.run(graph)
    results = {name: (checker.values, checker.wrong) for name, (_, checker) in branches.items()}
    assert results == dict.fromkeys(branches, (total, 0))


def test_one_stock_writer_feeds_two_readers(device):
    source = Source(ramp(3_000_001))
    sinks = {gain: Sink(FLOAT) for gain in (2, 4)}
    graph = gr.top_block()
    for gain, sink in sinks.items():
        graph.connect(source, gpudsp.unpacker(FLOAT, gain, device), sink)
    flowgraphs.run(graph)
    for gain, sink in sinks.items():
        np.testing.assert_array_equal(sink.data().ravel(), gain * ramp(3_000_001))


def test_a_reader_that_has_had_enough_ends_an_endless_run(device):
    source = blocks.vector_source_f(PATTERN.tolist(), True)
    chain = [gpudsp.unpacker(FLOAT, 2, device) for _ in range(2)]
    checker = PatternChecker(4)
    flowgraphs.run_chain(source, *chain, blocks.head(4, 250_000), checker)
    assert (chain[0].error(), checker.values, checker.wrong) == ("", 250_000, 0)


def test_tags_keep_their_items_to_the_last(device):
    offsets = [0, 1, 65536, 299_999, 300_000]
    marks = [make_tag(offset, "mark", pmt.from_long(offset)) for offset in offsets]
    chain = [gpudsp.unpacker(FLOAT, device=device) for _ in range(2)]
    sink = collect(Source(ramp(300_001), marks), *chain)
    found = [(tag.offset, pmt.to_long(tag.value)) for tag in sink.tags("mark")]
    assert found == [(offset, offset) for offset in offsets]


def test_the_description_follows_a_change_of_encoding(device):
    format = gpudsp.stream_format("cs8", 3, 2)
    described = flowgraphs.description(subbands(3), source_name="B1937+21", lower_sideband=True)
    source = Source(np.ones((100, 12), np.int8), gpudsp.description_tags(format, described))
    first = gpudsp.unpacker(format, device=device)
    output = collect(source, first, gpudsp.unpacker(first.output_format(), device=device))
    assert output.description().frequencies == list(subbands(3))
    assert output.description().source_name == "B1937+21"
    assert output.description().lower_sideband
    assert [flowgraphs.seconds_after_start(tag) for tag in output.tags("rx_time")] == [0]


def contradicting_source(offset=0):
    """Floats that claim, from `offset` on, to be something else of the same size."""
    other = gpudsp.stream_format("cs8", 1, 2)
    tags = gpudsp.description_tags(other, flowgraphs.description([150e6]), offset)
    return Source(ramp(100_000), tags)


@pytest.mark.parametrize("offset", [0, 50_000])
def test_a_tag_that_contradicts_the_format_is_an_error(device, offset):
    block, sink = gpudsp.unpacker(FLOAT, device=device), Sink(FLOAT)
    flowgraphs.run_chain(contradicting_source(offset), block, sink)
    assert "cs8" in block.error() and "rf32" in block.error()
    assert len(sink.data()) <= offset


def test_a_failure_is_seen_across_a_stock_block_but_not_in_another_flowgraph(device):
    failing, later, apart = (gpudsp.unpacker(FLOAT, device=device) for _ in range(3))
    flowgraphs.run_chain(contradicting_source(), failing, blocks.copy(4), later, Sink(FLOAT))
    collect(Source(ramp(10)), apart)
    assert later.error() == failing.error() != ""


def test_a_failure_ends_an_endless_source_and_is_seen_upstream(device):
    source = blocks.vector_source_f(PATTERN.tolist(), True)
    earlier = gpudsp.unpacker(FLOAT, device=device)
    failing = gpudsp.dedisperser(gpudsp.stream_format("cs8", 1, 2), [1], device=device)
    flowgraphs.run_chain(source, earlier, blocks.copy(4), failing, Sink(failing.output_format()))
    assert earlier.error() == failing.error() != ""


def test_a_good_run_clears_the_last_runs_error(device):
    block = gpudsp.unpacker(FLOAT, device=device)
    flowgraphs.run_chain(contradicting_source(), block, Sink(FLOAT))
    assert block.error() != ""
    np.testing.assert_array_equal(collect(Source(ramp(10)), block).data().ravel(), ramp(10))


def test_a_second_run_gives_the_same_output(device):
    source, sink = Source(ramp(1_000_003)), Sink(FLOAT)
    chain = [gpudsp.unpacker(FLOAT, 2, device) for _ in range(2)]
    graph = flowgraphs.connect(source, *chain, sink)
    for _ in range(2):
        flowgraphs.run(graph)
        np.testing.assert_array_equal(sink.data().ravel(), 4 * ramp(1_000_003))
        source.rewind()
        sink.clear()


@pytest.mark.parametrize("add_reader", [False, True])
def test_lock_and_unlock_lose_only_what_was_buffered(device, add_reader):
    total, pause = 1 << 24, 12_000_001
    source, sink, added = Source(ramp(total), pause_at=pause), Sink(FLOAT), Sink(FLOAT)
    chain = [gpudsp.unpacker(FLOAT, device=device) for _ in range(2)]
    graph = flowgraphs.connect(source, *chain, sink)
    graph.start()
    source.wait_for_pause()
    time.sleep(0.05)
    graph.lock()
    if add_reader:
        graph.connect(chain[0], added)
    graph.unlock()
    source.resume()
    flowgraphs.wait(graph)

    assert chain[0].error() == ""
    for reader in [sink, added] if add_reader else [sink]:
        output = reader.data().ravel()
        assert np.all(np.diff(output) > 0), "items were repeated, stale or out of order"
        np.testing.assert_array_equal(output[pause - total :], ramp(total)[pause:])


def test_a_block_names_its_device(device):
    block = gpudsp.unpacker(FLOAT, device=device)
    assert block.device() == {"cpu": "cpu", "cuda": "cuda:0"}[device]
    assert block.device_name().startswith(block.device())
    assert gpudsp.unpacker(FLOAT).device() == ("cuda:0" if gpudsp.gpu_count() else "cpu")


def test_an_absent_gpu_is_refused(device):
    absent = f"cuda:{gpudsp.gpu_count()}"
    with pytest.raises((ValueError, RuntimeError), match=absent):
        gpudsp.unpacker(FLOAT, device=absent)


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "cuda:0x", ""])
def test_an_unknown_device_is_refused(name):
    with pytest.raises(ValueError, match="device"):
        gpudsp.unpacker(FLOAT, device=name)


@pytest.mark.parametrize("arguments", [("cs4",), ("",), ("cs8", 0), ("cf32", 1 << 30, 1 << 30, 16)])
def test_an_impossible_format_is_refused(arguments):
    with pytest.raises(ValueError):
        gpudsp.stream_format(*arguments)
