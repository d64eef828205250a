# SPDX-License-Identifier: GPL-3.0-or-later
"""`receivers` and `receivers-live`: a band of NFM channels with squelch, to audio on the host."""

import io
import math
import os
import time
from contextlib import closing, redirect_stdout
from typing import Any

import numpy as np
from gnuradio import analog, blocks, gpudsp, gr
from numpy.typing import NDArray

from .receivers import SAMPLE_RATE, UNIT
from .running import raise_if_failed, running
from .sender import PacedSender

_FORMAT = gpudsp.stream_format("cs16")
_ROW_RATE = 12_000
_PERIOD = 1 << 20
_BUSY_EVERY = 8  # channels
_DEVIATION = 2000
_LARGEST_RING = 1 << 26  # items
_CHUNK_SECONDS = 0.001
_LATENCY = 0.02
_RETUNE_SECONDS = 0.5


class _Band:
    """Noise, and a note on every eighth channel. It repeats."""

    def __init__(self, sample_rate: float, channels: int) -> None:
        step = min(25e3, 0.84 * sample_rate / channels)
        first = -step * (channels - 1) / 2
        self.receivers = gpudsp.receiver_raster(first, -first, step)
        bin_width = sample_rate / _PERIOD
        note_bins = round(1000 / bin_width)
        self._note = note_bins * bin_width
        turn = np.exp(1j * _DEVIATION / self._note * np.sin(2 * np.pi * np.arange(32) / 32))
        lines = note_bins * np.fft.fftfreq(32, 1 / 32).astype(int)
        spectrum = np.zeros(_PERIOD, complex)
        random = np.random.default_rng(1)
        for one in self.receivers[::_BUSY_EVERY]:
            carrier = 100 * np.exp(2j * np.pi * random.random())
            spectrum[round(one.frequency / bin_width) + lines] += carrier * np.fft.fft(turn) / 32
        band = _PERIOD * np.fft.ifft(spectrum)
        pairs = np.c_[band.real, band.imag] + random.normal(0, 10, (_PERIOD, 2))
        self.samples: NDArray[np.int16] = np.rint(pairs).astype(np.int16)

    def check(self, rows: NDArray[np.float32]) -> None:
        """Busy channels have the note at its level, and the others are silent."""
        angles = 2 * np.pi * self._note / _ROW_RATE * np.arange(len(rows))
        window = np.hanning(len(rows))
        levels = abs(2 * (window * np.exp(-1j * angles)) @ rows) / window.sum()
        is_busy = np.arange(rows.shape[1]) % _BUSY_EVERY == 0
        is_right = np.where(is_busy, abs(levels / (_DEVIATION / 1e4) - 1) < 0.05, ~rows.any(0))
        if not is_right.all():
            raise RuntimeError(f"the audio of {(~is_right).sum()} channels is wrong")


class _LappingSource(gr.sync_block):  # type: ignore[misc]
    """Fills its ring, and then offers it again and again, as a device with DMA would."""

    def __init__(self, period: NDArray[np.int16], length: int) -> None:
        super().__init__("lapping_source", None, [np.int32])
        self._period, self._length = period.view(np.int32).ravel(), length

    def work(self, _inputs: Any, outputs: Any) -> int:
        first = self.nitems_written(0)
        count: int = min(len(outputs[0]), self._length - first)
        if first < _LARGEST_RING:
            piece = self._period[first % _PERIOD :][:count]
            count = len(piece)
            outputs[0][:count] = piece
        return count or -1


class _Arrivals(gr.sync_block):  # type: ignore[misc]
    """Notes when rows come, and keeps 0.1 s of them from `kept_from` on."""

    def __init__(self, columns: int, kept_from: int) -> None:
        super().__init__("arrivals", [(np.float32, (columns,))], None)
        self.rows: list[int] = []
        self.times: list[float] = []
        self.kept = np.zeros((_ROW_RATE // 10, columns), np.float32)
        self._kept_from = kept_from

    def work(self, inputs: Any, _outputs: Any) -> int:
        first, rows = self.nitems_read(0), inputs[0]
        self.rows.append(first + len(rows))
        self.times.append(time.monotonic())
        kept = self.kept[max(first - self._kept_from, 0) :]
        wanted = rows[max(self._kept_from - first, 0) :][: len(kept)]
        kept[: len(wanted)] = wanted
        return len(rows)

    def speed(self) -> float:
        """Times real time: the median over the stream's sixths, less the first and the last."""
        marks = self.rows[-1] * np.arange(1, 6) / 6
        waits = np.diff(np.interp(marks, self.rows, self.times))
        return float(self.rows[-1] / 6 / _ROW_RATE / np.median(waits))


def _connect_bank(graph: Any, source: Any, bank: Any, sink: Any) -> None:
    graph.connect(source, bank, blocks.null_sink(gr.sizeof_float))
    graph.connect((bank, 1), sink)


def run(
    device: str = "auto",
    sample_rate: float = SAMPLE_RATE,
    channels: int = 1024,
    stock_channels: int = 256,
    seconds: float = 0,
) -> dict[str, Any]:
    """`seconds` of input; by default 300 on a GPU and 4 on the CPU."""
    band = _Band(sample_rate, channels)
    bank = gpudsp.receiver_bank(_FORMAT, band.receivers, sample_rate, 0, spare=0, device=device)
    on_gpu = bank.device() != "cpu"
    length = round((seconds or (300 if on_gpu else 4)) * sample_rate)
    source, sink = _LappingSource(band.samples, length), _Arrivals(channels, _ROW_RATE // 5)
    graph = gr.top_block()
    _connect_bank(graph, source, bank, sink)
    with running(graph, bank):
        graph.wait()
    band.check(sink.kept)
    if sink.rows[-1] != math.ceil(length * _ROW_RATE / sample_rate):
        raise RuntimeError(f"{sink.rows[-1]} rows came from {length} samples")
    stock = _stock_speed(band, stock_channels, sample_rate, length // (10 if on_gpu else 1), device)
    return {
        "rate": sink.speed() * sample_rate,
        "unit": UNIT,
        "baseline": stock * sample_rate,
        "baseline_is": f"the channelizer, and {stock_channels} stock squelches and NBFM receivers",
        "device": bank.device_name(),
        "channels": channels,
        "baseline_channels": stock_channels,
    }


def _stock_speed(band: _Band, count: int, sample_rate: float, length: int, device: str) -> float:
    frequencies = [one.frequency for one in band.receivers[:count]]
    wanted = gpudsp.channel_list(frequencies, like=gpudsp.channel(0, 24e3, 16e3, 1e3))
    channelizer = gpudsp.channelizer(_FORMAT, wanted, sample_rate, 0, device=device)
    source, timed = _LappingSource(band.samples, length), _Arrivals(1, 0)
    graph = gr.top_block()
    graph.connect(source, channelizer)
    with redirect_stdout(io.StringIO()):  # each receiver prints its number of taps
        chains = [
            (analog.pwr_squelch_cc(-60, 0.01), analog.nbfm_rx(_ROW_RATE, 24_000)) for _ in wanted
        ]
    for port, chain in enumerate(chains):
        sink = blocks.null_sink(gr.sizeof_float) if port else timed
        graph.connect((channelizer, port), *chain, sink)
    with running(graph, channelizer):
        graph.wait()
    return timed.speed()


def run_live(
    device: str = "auto",
    sample_rate: float = SAMPLE_RATE,
    channels: int = 4096,
    seconds: float = 300,
) -> dict[str, Any]:
    """A stream that is paced in real time over loopback TCP, while a quiet channel is retuned."""
    band = _Band(sample_rate, channels)
    chunk = round(sample_rate * _CHUNK_SECONDS)
    chunks = round(seconds / _CHUNK_SECONDS)
    rows = math.ceil(chunks * chunk * _ROW_RATE / sample_rate)
    with closing(
        PacedSender(band.samples.view(np.int32).ravel(), sample_rate, chunk, chunks)
    ) as sender:
        settings = {"spare": 0, "lookahead": 0, "latency": _LATENCY, "device": device}
        bank = gpudsp.receiver_bank(_FORMAT, band.receivers, sample_rate, 0, **settings)
        source = blocks.file_descriptor_source(
            _FORMAT.item_size, os.dup(sender.connection.fileno())
        )
        sink = _Arrivals(channels, rows - _ROW_RATE // 5)
        graph = gr.top_block()
        _connect_bank(graph, source, bank, sink)
        # The sender closes first, because stopping cannot interrupt the source's read.
        with running(graph, bank), closing(sender):
            sender.begin()
            began, used = time.monotonic(), time.process_time()
            for step in range(int(seconds / _RETUNE_SECONDS)):
                raise_if_failed(bank)
                bank.set_receiver(4, gpudsp.receiver(band.receivers[3 + step % 3].frequency))
                time.sleep(max(0, began + (step + 1) * _RETUNE_SECONDS - time.monotonic()))
            sender.allow_end()
            graph.wait()
            cores = (time.process_time() - used) / (time.monotonic() - began)
    if (lost := rows - sink.rows[-1]) != 0:
        raise RuntimeError(f"{lost} of {rows} rows were lost")
    band.check(sink.kept)

    # From when each chunk's first sample was due at a radio, to when its audio had come.
    starts = np.arange(chunks - 50) * chunk / sample_rate
    came = np.array(sink.times)[np.searchsorted(sink.rows, starts * _ROW_RATE, "right")]
    due = (np.arange(chunks) + 1) * chunk / sample_rate
    waits = came - (np.min(sender.sent_at - due) + starts)
    median, worst, settled = (
        np.median(waits),
        waits.max(),
        waits[starts >= min(1, seconds / 2)].max(),
    )
    behind = float(sender.behind.max())
    return {
        "rate": chunks * chunk / (sink.times[-1] - began),
        "unit": UNIT,
        "baseline": sample_rate,
        "baseline_is": "the sender's pace",
        "device": bank.device_name(),
        "channels": channels,
        "rows_lost": lost,
        "sender_behind_seconds": behind,
        "median_latency_seconds": float(median),
        "worst_latency_seconds": float(worst),
        "worst_settled_latency_seconds": float(settled),
        "host_cores": cores,
        "summary": f"{lost} rows lost; latency {1e3 * median:.1f} ms, at worst "
        f"{1e3 * worst:.1f} ms and {1e3 * settled:.1f} ms after the first second; "
        f"{cores:.2f} host cores; the sender was at most {1e3 * behind:.1f} ms behind",
    }
