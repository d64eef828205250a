# SPDX-License-Identifier: GPL-3.0-or-later
"""The channelizer's definition in float64, and a flowgraph to compare with it."""

from fractions import Fraction

import flowgraphs
import numpy as np
from gnuradio import gpudsp, gr

FULL_SCALE = {"s8": 128, "u8": 127.5, "s16": 32768, "u16": 32767.5, "f32": 1}


def kaiser_taps(count, width, beta=11):
    """A low-pass filter whose passband is `width` of the rate wide."""
    taps = np.sinc(width * (np.arange(count) - (count - 1) / 2)) * np.kaiser(count, beta)
    return taps / taps.sum()


def noise(sample_type, count, seed):
    """Stored samples, and the values that they stand for."""
    random = np.random.default_rng(seed)
    stored_type = flowgraphs.VALUE_TYPES[sample_type[1:]]
    shape = (count, 2 if sample_type[0] == "c" else 1)
    if stored_type is np.float32:
        stored = random.standard_normal(shape).astype(stored_type)
    else:
        limits = np.iinfo(stored_type)
        stored = random.integers(limits.min, limits.max, shape, stored_type, endpoint=True)
    scale = FULL_SCALE[sample_type[1:]]
    values = (stored.astype(float) - (scale if sample_type[1] == "u" else 0)) / scale
    return stored, values @ np.array([1, 1j])[: shape[1]]


def tone(cycles_a_sample, count, amplitude=1.0, start=0):
    return amplitude * np.exp(2j * np.pi * (cycles_a_sample * np.arange(start, start + count) % 1))


def convolve(a, b):
    size = 1 << (len(a) + len(b)).bit_length()
    return np.fft.ifft(np.fft.fft(a, size) * np.fft.fft(b, size))


def definition(x, taps, cycles_a_sample, ratio):
    """Mixes, stuffs zeros by L, filters, and keeps every Dth."""
    ratio = Fraction(ratio)
    stuffed = np.zeros(len(x) * ratio.numerator, complex)
    stuffed[:: ratio.numerator] = x * tone(-cycles_a_sample, len(x))
    return convolve(stuffed, taps)[: len(stuffed) : ratio.denominator]


def error_db(got, expected):
    assert got.shape == expected.shape
    return 20 * np.log10(np.linalg.norm(got - expected) / np.linalg.norm(expected) + 1e-300)


class Receiver:
    """An array through a channelizer, with a sink on each port."""

    def __init__(self, block, items, tags=(), chunk_seed=None, pause_at=None):
        self.block = block
        self.source = flowgraphs.Source(items, tags, chunk_seed, pause_at)
        ports = range(block.output_signature().max_streams())
        self.sinks = [
            flowgraphs.Sink(block.output_format(port), chunk_seed and chunk_seed + port + 1)
            for port in ports
        ]
        self.graph = gr.top_block()
        self.graph.python_blocks = (self.source, *self.sinks)  # keeps them alive
        self.graph.connect(self.source, block)
        for port, sink in zip(ports, self.sinks, strict=True):
            self.graph.connect((block, port), sink)

    def finish(self):
        """Each port's samples, as [time], or as [time][channel] from a vector."""
        flowgraphs.wait(self.graph)
        assert self.block.error() == "", self.block.error()
        outputs = [sink.data()[:, 0, :, 0] for sink in self.sinks]
        return [one[:, 0] if one.shape[1] == 1 else one for one in outputs]

    def run(self):
        self.graph.start()
        return self.finish()


def make(channels, sample_type="cf32", sample_rate=1e6, **options):
    return gpudsp.channelizer(gpudsp.stream_format(sample_type), channels, sample_rate, **options)


def receive(block, items, **options):
    if items.dtype == complex:
        items = items.astype(np.complex64)
    return Receiver(block, items, **options).run()


def hann(size):
    return np.hanning(size + 1)[:-1]


def welch(samples, window, averages=1, overlap=0, scale="power", rate=None):
    size = len(window)
    frames = np.lib.stride_tricks.sliding_window_view(samples, size)[:: size - overlap]
    powers = np.abs(np.fft.fft(frames * window)) ** 2
    powers /= rate * np.sum(window**2) if scale == "density" else np.sum(window) ** 2
    if np.iscomplexobj(samples):
        powers = np.fft.fftshift(powers, axes=1)
    else:
        powers = powers[:, : (size + 1) // 2]
        powers[:, 1:] *= 4 if scale == "magnitude" else 2
    means = np.array([powers[i : i + averages].mean(0) for i in range(0, len(powers), averages)])
    return np.sqrt(means) if scale == "magnitude" else means
