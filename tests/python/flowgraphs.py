# SPDX-License-Identifier: GPL-3.0-or-later
"""Feeds NumPy arrays through flowgraphs, under a time limit."""

import threading
import time
from collections import namedtuple

import numpy as np
import pmt
import pytest
import reference
from gnuradio import gpudsp, gr

TIME_LIMIT = 60
START_SECONDS, START_FRACTION = 1_700_000_000, 0.25
START_MJD = 40587 + (START_SECONDS + START_FRACTION) / 86400
VALUE_TYPES = {"s8": np.int8, "u8": np.uint8, "s16": np.int16, "u16": np.uint16, "f32": np.float32}

Tag = namedtuple("Tag", "offset key value")

# Destroying a hung flowgraph would hang too.
_hung = []


def make_tag(offset, key, value):
    tag = gr.tag_t()
    tag.offset, tag.key, tag.value = offset, pmt.intern(key), value
    return tag


def time_tag(offset, seconds_after_start):
    whole, fraction = divmod(START_FRACTION + seconds_after_start, 1)
    value = pmt.make_tuple(pmt.from_uint64(START_SECONDS + int(whole)), pmt.from_double(fraction))
    return make_tag(offset, "rx_time", value)


def radio_tags(offset, seconds_after_start, frequency, rate):
    return [
        time_tag(offset, seconds_after_start),
        make_tag(offset, "rx_rate", pmt.from_double(rate)),
        make_tag(offset, "rx_freq", pmt.from_double(frequency)),
    ]


def seconds_after_start(tag):
    seconds, fraction = pmt.to_python(tag.value)
    return (seconds - START_SECONDS) + (fraction - START_FRACTION)


def description(frequencies, sample_rate=reference.SUBBAND_RATE, **fields):
    result = gpudsp.stream_description()
    start = gpudsp.timestamp()
    start.seconds, start.fraction = START_SECONDS, START_FRACTION
    result.start_time = start
    result.frequencies = list(frequencies)
    result.sample_rate = result.channel_width = sample_rate
    for name, value in fields.items():
        setattr(result, name, value)
    return result


def encode(voltages, sample_type="cs8", channel_major=True):
    """The format and the items for voltages given as [time][subband][polarisation]."""
    _, subbands, polarisations = voltages.shape
    format = gpudsp.stream_format(sample_type, subbands, polarisations, 1, channel_major)
    ordered = voltages if channel_major else voltages.swapaxes(1, 2)
    parts = np.stack([ordered.real, ordered.imag], -1)
    zero = {"cu8": 127.5, "cu16": 32767.5}.get(sample_type, 0)
    return format, (parts + zero).astype(VALUE_TYPES[sample_type[1:]])


def decode(raw, format):
    """Bytes as [time][trial] and then the format's two other axes, in its order."""
    values = raw.view(VALUE_TYPES[format.sample_type[1:]])
    if format.is_complex:
        values = values.astype(np.float32).view(np.complex64)
    axes = (format.channels, format.polarisations)
    return values.reshape(-1, format.trials, *(axes if format.channel_major else axes[::-1]))


class Chunks:
    """Cuts a stream into pieces of seeded random lengths, or not at all without a seed."""

    def __init__(self, seed):
        self._random = None if seed is None else np.random.default_rng(seed)

    def take(self, available):
        if self._random is None:
            return available
        time.sleep(2e-4)  # so that the neighbouring block sees each piece by itself
        return min(available, int(2 ** self._random.uniform(0, 13)))


class Source(gr.sync_block):
    """Plays the rows of an array. It waits at row `pause_at` until resume() is called."""

    def __init__(self, items, tags=(), chunk_seed=None, pause_at=None):
        size = items.itemsize * int(np.prod(items.shape[1:]))
        super().__init__("array_source", None, [(np.uint8, (size,))])
        self._rows = np.ascontiguousarray(items).reshape(-1).view(np.uint8).reshape(-1, size)
        self._tags = list(tags)
        self._chunks = Chunks(chunk_seed)
        self._pause_at = pause_at
        self._position = 0
        self._paused = threading.Event()

    def wait_for_pause(self):
        assert self._paused.wait(TIME_LIMIT), "the source never reached its pause"

    def resume(self):
        self._pause_at = None

    def rewind(self):
        self._position = 0

    def work(self, input_items, output_items):
        first, pause_at = self._position, self._pause_at
        if first == pause_at:
            self._paused.set()
            time.sleep(0.002)
            return 0
        left = (len(self._rows) if pause_at is None else pause_at) - first
        if left == 0:
            return -1
        count = self._chunks.take(min(left, len(output_items[0])))
        output_items[0][:count] = self._rows[first : first + count]
        for tag in self._tags:
            if first <= tag.offset < first + count:
                offset = self.nitems_written(0) + tag.offset - first
                self.add_item_tag(0, offset, tag.key, tag.value)
        self._position += count
        return count


class Sink(gr.sync_block):
    """Keeps the items and tags that reach it."""

    def __init__(self, format, chunk_seed=None):
        super().__init__("array_sink", [(np.uint8, (format.item_size,))], None)
        self.format = format
        self._chunks = Chunks(chunk_seed)
        self.clear()

    def clear(self):
        self._pieces = [np.empty((0, self.format.item_size), np.uint8)]
        self._tags = []

    def bytes(self):
        return np.concatenate(self._pieces).reshape(-1)

    def data(self):
        return decode(self.bytes(), self.format)

    def tags(self, key):
        return [tag for tag in self._tags if tag.key == key]

    def description(self):
        return gpudsp.read_description(self.tags("gpudsp_description")[0].value)

    def work(self, input_items, output_items):
        count = self._chunks.take(len(input_items[0]))
        self._pieces.append(input_items[0][:count].copy())
        for tag in self.get_tags_in_window(0, 0, count):
            self._tags.append(Tag(tag.offset, pmt.symbol_to_string(tag.key), tag.value))
        return count


def connect(*blocks):
    graph = gr.top_block()
    graph.connect(*blocks)
    graph.python_blocks = blocks  # the scheduler holds no reference to their Python halves
    return graph


def wait(graph):
    waiter = threading.Thread(target=graph.wait, daemon=True)
    waiter.start()
    waiter.join(TIME_LIMIT)
    if waiter.is_alive():
        _hung.append(graph)
        graph.stop()
        pytest.fail(f"the flowgraph was still running after {TIME_LIMIT} s")


def wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT
    while not condition():
        assert time.monotonic() < deadline, "the flowgraph made no progress"
        time.sleep(0.005)


def run(graph):
    graph.start()
    wait(graph)


def run_chain(*blocks):
    run(connect(*blocks))


def collect(*blocks, chunk_seed=None):
    """Runs a chain that must succeed, and returns the sink that was put on its end."""
    sink = Sink(blocks[-1].output_format(), chunk_seed)
    run_chain(*blocks, sink)
    assert blocks[-1].error() == "", blocks[-1].error()
    return sink


def voltage_source(voltages, frequencies, sample_type="cs8", tags=(), **fields):
    """The format of a described stream of voltages, and its source."""
    format, items = encode(voltages, sample_type)
    described = gpudsp.description_tags(format, description(frequencies, **fields))
    return format, Source(items, [*described, *tags])
