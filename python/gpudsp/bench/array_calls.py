# SPDX-License-Identifier: GPL-3.0-or-later
"""`arrays-*`: the engines' jobs as repeated calls of the public functions, on the device's memory.

A call's time includes allocating its result and waiting for it.
"""

import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from gnuradio import gpudsp
from gnuradio.gpudsp import arrays
from gnuradio.gpudsp.arrays import _native
from numpy.typing import NDArray

from . import run as run_case

# Noise repeats after a prime number of samples, so that no stale buffer can look right.
_PERIOD = 1_000_003


def _median_seconds(call: Callable[[], Any], runs: int) -> tuple[float, Any]:
    """After one call to plan. Also gives the last result."""
    times, result = [], None
    for _ in range(1 + runs):
        del result
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:]), result


def _repeated(noise: NDArray[Any], length: int, device: str) -> Any:
    return arrays.upload(np.resize(noise, (length, *noise.shape[1:])), device)


def _choose(device: str, cpu: Any, gpu: Any, large_gpu: Any = None) -> Any:
    free = _native.free_gpu_memory(device)
    return cpu if free == 0 else large_gpu if large_gpu and free > 24 << 30 else gpu


def _checked(got: NDArray[Any], expected: NDArray[Any], tolerance: float) -> float:
    error = float(np.linalg.norm(got - expected) / np.linalg.norm(expected))
    if not error < tolerance:
        raise RuntimeError(
            f"the benchmark's output is wrong: it is {error:.2g} from the definition"
        )
    return error


def _beside_engine(case: str, device: str, figures: dict[str, float]) -> dict[str, Any]:
    arrays.clear_cache()
    engine = run_case(case, device)
    return {
        "rate": figures["rate"],
        "unit": engine["unit"],
        "baseline": engine["rate"],
        "baseline_is": f"the engine's benchmark, {case}",
        "device": engine["device"],
        "library_rate": engine["baseline"],
        "library_is": engine["baseline_is"],
    } | figures


def time_dedisperse(device: str) -> dict[str, float]:
    rate, subbands, channels, decimation, size, overlap = 195312.5, 20, 8, 16, 65536, 2048
    lowest, step = 140.625e6, size - 2 * overlap
    dms = [trial + 0.5 for trial in range(80)]
    frames, runs = _choose(device, (1, 1), (16, 5), (256, 5))
    noise = np.random.default_rng(1).integers(-128, 128, (_PERIOD, subbands, 2, 2), np.int8)
    x = _repeated(noise, frames * step, device)

    def call() -> Any:
        return arrays.dedisperse(
            x,
            dms,
            sample_rate=rate,
            center_freq=lowest + rate * (subbands - 1) / 2,
            channels=channels,
            decimation=decimation,
            fft_size=size,
            overlap=overlap,
        )

    to_8_bits = _median_seconds(lambda: arrays.requantise(call()), runs)[0]
    seconds, spectra = _median_seconds(call, runs)

    # The last frame, which runs past the end.
    places = (frames - 1) * step - overlap + np.arange(size)
    bins, dropped, rows = size // channels, overlap // channels, step // channels // decimation
    offsets = np.arange(-bins // 2, bins // 2)
    got, expected = [], []
    for probe in range(8):
        trial, (subband, channel) = 79 - 11 * probe, divmod(31 * probe % 160, channels)
        voltages = (
            (noise[places % _PERIOD, subband] @ [1, 1j]).T * (places >= 0) * (places < len(x))
        )
        part = np.fft.fftshift(np.fft.fft(voltages), -1)[:, channel * bins :][:, :bins]
        f = offsets * rate / size / 1e6
        f0 = (lowest + rate * (subband + (channel + 0.5) / channels - 0.5)) / 1e6
        chirp = np.exp(-2j * np.pi * dms[trial] * f**2 / (2.41e-10 * f0**2 * (f0 + f)))
        taper = (1 + (offsets / (0.47 * bins)) ** 80) ** -0.5
        series = np.fft.ifft(np.fft.ifftshift(part * chirp * taper, -1))[:, dropped:-dropped]
        expected.append((abs(series / channels) ** 2).sum(0).reshape(rows, -1).mean(1))
        got.append(spectra[-rows:, trial, 0, -1 - subband * channels - channel].numpy())
    sample_dms = len(x) * subbands * len(dms)
    return {
        "rate": sample_dms / seconds,
        "rate_to_8_bits": sample_dms / to_8_bits,
        "error": _checked(np.array(got), np.array(expected), 1e-4),
    }


def time_channelize(device: str) -> dict[str, float]:
    rate, decimation, half = 61.44e6, 512, 1 << 17
    taps = np.sinc(np.arange(-half, half + 1) / decimation) * np.kaiser(2 * half + 1, 11)
    taps /= taps.sum()
    first = gpudsp.channel(70001.3, rate / decimation, taps=gpudsp.filter_taps(taps))
    channels = gpudsp.uniform_grid(first, 30.4567891e6 / 256, 256)
    length, runs = _choose(device, (1 << 22, 1), (1 << 28, 9), (1 << 31, 9))
    noise = np.random.default_rng(1).integers(-32768, 32768, _PERIOD, np.int16)
    x = _repeated(noise, length, device)
    seconds, outputs = _median_seconds(
        lambda: arrays.channelize(x, channels, sample_rate=rate, fft_size=1 << 20), runs
    )

    got, expected = [], []
    for index in range(0, 256, 17):
        output = length // decimation - 1 - index
        places = output * decimation - np.arange(len(taps))
        turns = (places * (np.longdouble(channels[index].frequency) / rate) % 1).astype(float)
        expected.append(taps * noise[places % _PERIOD] / 32768 @ np.exp(-2j * np.pi * turns))
        got.append(outputs[index][output].numpy())
    return {"rate": length / seconds, "error": _checked(np.array(got), np.array(expected), 3e-5)}


def time_upsample(device: str) -> dict[str, float]:
    cols = 4096
    rows, runs = _choose(device, (1024, 3), (16384, 31))
    noise = np.random.default_rng(1).standard_normal((509, 2 * cols), np.float32).view("c8")
    image = _repeated(noise, rows, device)
    seconds, finer = _median_seconds(lambda: arrays.upsample(image, 1, 2), runs)

    spectra = np.fft.fft(image[:: rows - 1].numpy())
    spectra[:, cols // 2] /= 2
    gap = np.zeros((2, cols - 1))
    padded = np.hstack([spectra[:, : cols // 2 + 1], gap, spectra[:, cols // 2 :]])
    error = _checked(finer[:: rows - 1].numpy(), 2 * np.fft.ifft(padded), 1e-5)
    return {"rate": rows * cols / seconds, "error": error}


def _tone_frame(size: int, k: int, seed: int, device: str) -> tuple[Any, NDArray[Any], Any]:
    """A frame, its bins in order, and their coefficients. Its columns are short inverse FFTs."""
    random, rows = np.random.default_rng(seed), 2048
    bins = np.sort(random.choice(size, k, replace=False))
    coefficients = np.exp(2j * np.pi * random.random(k))
    cols = np.arange(size // rows)
    folded = np.zeros((rows, len(cols)), np.complex64)
    for one, coefficient in zip(bins, coefficients, strict=True):
        folded[one % rows] += coefficient * np.exp(2j * np.pi * (one * cols % size) / size)
    frame = arrays.fft(arrays.upload(folded, device), axes="azimuth", forward=False)
    return frame.reshape([size]), bins, coefficients


def time_sparse(device: str) -> dict[str, float]:
    size, runs = _choose(device, (1 << 22, 3), (1 << 27, 99))
    # They are taken in turn, so that none stays in the cache.
    frames = [_tone_frame(size, 1000, seed, device) for seed in range(4)]
    turns = itertools.cycle(frame for frame, _, _ in frames)
    seconds = _median_seconds(lambda: arrays.sparse_fft(next(turns), 1000, method="sparse"), runs)
    automatic = _median_seconds(lambda: arrays.sparse_fft(next(turns), 1000), runs)

    errors = []
    for (frame, bins, coefficients), method in itertools.product(frames, ("sparse", "auto")):
        found, values = (each.numpy() for each in arrays.sparse_fft(frame, 1000, method=method))
        if not np.array_equal(np.sort(found), bins):
            raise RuntimeError(f"the benchmark's output is wrong: method {method} missed tones")
        errors.append(_checked(values[np.argsort(found)], coefficients, 1e-4))
    return {"rate": 1 / seconds[0], "auto_rate": 1 / automatic[0], "error": max(errors)}


def dedisperse(device: str) -> dict[str, Any]:
    return _beside_engine("dedisperse/precision=single", device, time_dedisperse(device))


def channelize(device: str) -> dict[str, Any]:
    return _beside_engine("channelize", device, time_channelize(device))


def upsample(device: str) -> dict[str, Any]:
    return _beside_engine("upsample", device, time_upsample(device))


def sparse(device: str) -> dict[str, Any]:
    result = _beside_engine("sparse", device, time_sparse(device))
    gain, automatic = (result[key] / result["library_rate"] for key in ("rate", "auto_rate"))
    summary = f"method sparse is {gain:.1f} times {result['library_is']}, and auto {automatic:.1f}"
    return result | {"summary": summary}
