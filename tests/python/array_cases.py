# SPDX-License-Identifier: GPL-3.0-or-later
"""Each array function beside its block, and the libraries whose arrays they take."""

import functools
from collections import namedtuple

import flowgraphs
import numpy as np
import pytest
import reference
from gnuradio import gpudsp, gr
from gnuradio.gpudsp import arrays, stream_format

# `block` makes it from the device and the same arguments. `shapes` are those of the results.
Case = namedtuple("Case", "function inputs args settings block shapes description")
Library = namedtuple("Library", "device put get kind")


def library_named(name):
    """Such as "torch-cuda". It skips the test if that is not installed."""
    module, _, device = name.partition("-")
    if module == "numpy":
        return Library("cpu", np.array, np.asarray, np.ndarray)
    if module == "own":
        return Library(device, lambda x: arrays.upload(x, device), arrays.Array.numpy, arrays.Array)
    found = pytest.importorskip(module, reason=f"{module} is not installed")
    if module == "cupy":
        return Library("cuda", found.array, found.asnumpy, found.ndarray)
    if device == "cuda" and not found.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return Library(
        device, lambda x: found.tensor(x, device=device), lambda x: x.cpu().numpy(), found.Tensor
    )


def libraries(*names):
    return [pytest.param(name, marks=[pytest.mark.gpu] * name.endswith("cuda")) for name in names]


ALL = libraries("numpy", "own-cpu", "torch-cpu", "own-cuda", "cupy-cuda", "torch-cuda")
OWN = libraries("own-cpu", "own-cuda")


def noise(*shape, dtype=np.complex64, seed=1):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind in "iu":
        return random.integers(0 if np.dtype(dtype).kind == "u" else -100, 100, shape, dtype)
    if np.dtype(dtype).kind == "f":
        return random.gamma(16, size=shape).astype(dtype)
    return (random.normal(size=(*shape, 2)) @ [1, 1j]).astype(dtype)


def tones(size, *bins):
    return sum(
        np.exp(2j * np.pi * one / size * np.arange(size)) / (1 + n) for n, one in enumerate(bins)
    )


def _cases():
    def case(function, inputs, block, shapes, *args, description=None, **settings):
        return Case(function, inputs, args, settings, block, shapes, description)

    def of(block, *first, **more):
        return functools.partial(block, *first, **more)

    def form(*words):
        return stream_format(*words)

    band = {"sample_rate": reference.SUBBAND_RATE, "center_freq": 150e6}
    spectra, spectra_format = noise(3000, 2, 1, 8, dtype="f4"), form("rf32", 8, 1, 2, False)
    detected = flowgraphs.description(
        150e6 - 24414 * np.arange(8), 24414, product="I", dms=[1, 2], powers_averaged=16
    )
    channels = [
        gpudsp.channel(1.01e6, 8e3),
        gpudsp.channel(0.9e6, 12e3),
        gpudsp.channel(1.1e6, 8e3),
    ]
    channels.append(gpudsp.channel(1e6, 8e3, real=True))
    radio = {"sample_rate": 480e3, "center_freq": 1e6}
    tiles, scene = noise(3, 16, 24), noise(100, 128)
    moved = np.roll(scene, (1, -2), (0, 1))
    frames = np.stack([tones(8192, 5, 900, 8000), tones(8192, 77.3, 4000)]).astype("c8")
    packed = form("ru2", 2)
    return {
        "dedisperse": case(
            arrays.dedisperse,
            [noise(20000, 3, 2, 2, dtype="i1")],
            of(gpudsp.dedisperser, form("cs8", 3, 2)),
            [(625, 2, 4, 12)],
            [0.5, 3],
            channels=4,
            decimation=8,
            product="IQUV",
            **band,
        ),
        "dedisperse-real": case(
            arrays.dedisperse,
            [noise(20000, 3, 2, dtype="i2")],
            of(gpudsp.dedisperser, form("rs16", 3, 2)),
            [(1250, 1, 1, 24)],
            [2],
            sideband="lower",
            **band,
        ),
        "dedisperse-described": case(
            arrays.dedisperse,
            [noise(9000)],
            of(gpudsp.dedisperser, form("cf32")),
            [(1125, 1, 1, 8)],
            [2],
            product="voltages",
            description=flowgraphs.description([140e6]),
        ),
        "align": case(
            arrays.align,
            [spectra],
            of(gpudsp.aligner, spectra_format),
            [(2990, 2, 1, 8)],
            description=detected,
        ),
        "average": case(
            arrays.average_channels,
            [spectra],
            of(gpudsp.channel_averager, spectra_format),
            [(3000, 2, 1, 2)],
            4,
            description=detected,
        ),
        "fold": case(
            arrays.fold,
            [spectra],
            of(gpudsp.folder, spectra_format),
            [(3, 1, 8, 20), (3, 8, 20)],
            gpudsp.predictor.from_period(0.0031, 2),
            bins=20,
            subint=0.05,
            description=detected,
        ),
        "clean": case(
            arrays.clean,
            [spectra],
            of(gpudsp.cleaner, spectra_format),
            [spectra.shape],
            mask=[3],
            description=detected,
        ),
        "dm-transform": case(
            arrays.dm_transform,
            [spectra],
            of(gpudsp.dm_transform, spectra_format),
            [(3000, 3, 1, 1)],
            [0, 1.2, 2.5],
            description=detected,
        ),
        "kurtosis": case(
            arrays.kurtosis,
            [spectra],
            of(gpudsp.kurtosis, spectra_format),
            [spectra.shape],
            window=64,
            sigma=2,
            description=detected,
        ),
        "requantise": case(
            arrays.requantise,
            [spectra[:, 0, 0]],
            of(gpudsp.requantiser, form("rf32", 8)),
            [(3000, 8)],
            interval=256,
        ),
        "requantise-2": case(
            arrays.requantise,
            [spectra],
            of(gpudsp.requantiser, spectra_format),
            [(3000, 4)],
            2,
            description=detected,
        ),
        "channelize": case(
            arrays.channelize,
            [noise(48000, 2, dtype="i2")],
            of(gpudsp.channelizer, form("cs16")),
            [(800,), (1200,), (800,), (800,)],
            channels,
            **radio,
        ),
        "channelize-vector": case(
            arrays.channelize,
            [noise(48001)],
            of(gpudsp.channelizer, form("cf32")),
            [(801, 2)],
            channels[::2],
            vector_output=True,
            **radio,
        ),
        "spectrum": case(
            arrays.spectrum,
            [noise(5000, 3)],
            of(gpudsp.spectrum, form("cf32", 3)),
            [(13, 128)],
            128,
            averages=4,
            overlap=32,
            scale="density",
            channel=2,
            **radio,
        ),
        "unpack": case(
            arrays.unpack,
            [noise(999, 5, 2, dtype="u1")],
            of(gpudsp.unpacker, form("cu8", 5)),
            [(999, 5)],
            0.5,
        ),
        "unpack-packed": case(
            functools.partial(arrays.unpack, format=packed),
            [noise(999, 1, dtype="u1")],
            of(gpudsp.unpacker, packed),
            [(1998, 2)],
        ),
        "fft": case(
            arrays.fft,
            [tiles],
            of(gpudsp.fft, 16, 24),
            [tiles.shape],
            range_window="hann",
            shift=True,
        ),
        "fft-real": case(
            arrays.fft,
            [noise(16, 24, dtype="f8")],
            of(gpudsp.fft, 16, 24, sample_type="rf64"),
            [(16, 13)],
        ),
        "fft-to-real": case(
            functools.partial(arrays.fft, length=47),
            [tiles],
            of(gpudsp.fft, 16, 47, sample_type="rf32"),
            [(3, 16, 47)],
            forward=False,
        ),
        "deramp": case(arrays.deramp, [tiles], of(gpudsp.deramp, 16, 24), [tiles.shape]),
        "upsample": case(
            arrays.upsample,
            [tiles],
            of(gpudsp.upsample, 16, 24),
            [(3, 32, 72)],
            2,
            3,
            shift=(0.25, 0),
            multiplier=noise(24),
        ),
        "offsets": case(
            arrays.offsets,
            [scene, moved],
            of(gpudsp.offset_tracker, 100, 128),
            [(4, 5, 7)],
            window=32,
            search=4,
            step=(16, 20),
        ),
        "interferogram": case(
            arrays.interferogram,
            [scene, moved],
            of(gpudsp.interferogram, 100, 128),
            [(33, 25)] * 2,
            (3, 5),
        ),
        "resample": case(
            arrays.resample,
            [scene],
            of(gpudsp.resampler, 100, 128),
            [(90, 128)],
            noise(3, 4, 2, dtype="f8"),
            output_rows=90,
        ),
        "flatten": case(
            arrays.flatten, [scene, moved.real.copy()], of(gpudsp.flatten, 100, 128), [(100, 128)]
        ),
        "goldstein": case(
            arrays.goldstein_filter,
            [scene],
            of(gpudsp.goldstein_filter, 100, 128),
            [(100, 128)],
            0.7,
        ),
        "sparse": case(
            arrays.sparse_fft,
            [frames[:1]],
            of(gpudsp.sparse_fft, 8192),
            [(1, 4)] * 2,
            4,
            method="sparse",
        ),
        "sparse-auto": case(
            arrays.sparse_fft,
            [frames.astype("c16")],
            of(gpudsp.sparse_fft, 8192, sample_type="cf64"),
            [(2, 4)] * 2,
            4,
        ),
        "tones": case(
            arrays.tones,
            [frames[1]],
            of(gpudsp.tone_finder, form("cf32"), 8192),
            [(3, 4)],
            3,
            **radio,
        ),
    }


CASES = _cases()


def listed(results):
    return list(results) if isinstance(results, list | tuple) else [results]


def call(case, inputs, **more):
    settings = case.settings | {"description": case.description} | more
    return listed(case.function(*inputs, *case.args, **settings))


@functools.cache
def block_output(name, device):
    """The bytes on each port."""
    case = CASES[name]
    block = case.block(*case.args, **case.settings, device=device)
    graph, sources, sinks = gr.top_block(), [], []
    for port, values in enumerate(case.inputs):
        size = block.input_signature().sizeof_stream_item(port)
        items = np.ascontiguousarray(values).reshape(-1).view("u1").reshape(-1, size)
        described = case.description and gpudsp.description_tags(
            case.block.args[0], case.description
        )
        sources.append(flowgraphs.Source(items, described or ()))
        # Fed from the host, the sparse method would do its first step there.
        upload = [gpudsp.unpacker(stream_format("cf32"), device=device)] if name == "sparse" else []
        graph.connect(sources[-1], *upload, (block, port))
    for port in range(1 if name == "fold" else len(case.shapes)):
        size = block.output_signature().sizeof_stream_item(port)
        sinks.append(flowgraphs.Sink(stream_format("ru8", size)))
        graph.connect((block, port), sinks[-1])
    flowgraphs.run(graph)
    assert block.error() == ""
    if name == "fold":  # its one port has the counts after the profiles
        planes = sinks[0].bytes().reshape(case.shapes[0][0], case.shapes[0][1] + 1, -1)
        return [planes[:, :-1].tobytes(), planes[:, -1].tobytes()]
    return [sink.bytes().tobytes() for sink in sinks]
