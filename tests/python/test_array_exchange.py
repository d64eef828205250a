# SPDX-License-Identifier: GPL-3.0-or-later
"""Arrays come and go in place: their layouts, lifetimes, streams and devices."""

import ctypes
import gc
import itertools
import sys
import threading
import types
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from array_cases import ALL, OWN, libraries, library_named, noise
from gnuradio import gpudsp
from gnuradio.gpudsp import arrays

VIEWS = {
    "strided": lambda x: x[::2, 1::3],
    "reversed": lambda x: x[::-1, ::-1],
    "transposed": lambda x: x.T,
    "rows": lambda x: x[:, 4:20],
    "misaligned": lambda x: x[1:],
    "column": lambda x: x[:, 3],
    "empty": lambda x: x[:0],
}


class Foreign:
    """Another library's array, which notes the stream that it is asked to order."""

    def __init__(self, inner):
        self.inner, self.streams = inner, []

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        return self.inner.__dlpack__()

    def __dlpack_device__(self):
        return self.inner.__dlpack_device__()


class Standard(Foreign):
    def __array_namespace__(self):
        return types.SimpleNamespace(from_dlpack=Standard)


@pytest.mark.parametrize("library", ALL)
def test_any_layout_is_read(library):
    views = dict(VIEWS)
    if library.startswith("torch"):
        del views["reversed"]  # PyTorch has no negative strides
    library = library_named(library)
    for (name, view), dtype in itertools.product(views.items(), ("i1", "i2", "f4", "c8")):
        values = noise(24, 35, dtype=dtype)
        result = arrays.unpack(view(library.put(values)), 2)
        np.testing.assert_array_equal(library.get(result), 2.0 * view(values), f"{name} {dtype}")


@pytest.mark.parametrize("library", ALL)
def test_out_may_have_any_layout_or_be_the_input(library):
    library, values = library_named(library), noise(16, 16)
    x, wide = library.put(values), library.put(np.zeros((32, 17), "c8"))
    expected, out = library.get(arrays.fft(x)), wide[::2, 1:]
    assert arrays.fft(x, out=out) is out
    np.testing.assert_array_equal(library.get(wide)[::2, 1:], expected)
    assert np.count_nonzero(library.get(wide)) == expected.size
    np.testing.assert_array_equal(library.get(arrays.fft(x, out=x)), expected)


def test_odd_numpy_arrays_are_read_but_not_written(tmp_path):
    values = noise(16, 16)
    values.tofile(tmp_path / "image")
    mapped = np.memmap(tmp_path / "image", "c8", "r", shape=(16, 16))
    shifted = np.frombuffer(b"?" + values.tobytes(), "c8", offset=1).reshape(16, 16)
    records = np.zeros((16, 16), "u1,c8")
    records["f1"] = values
    for odd in (mapped, shifted, records["f1"], values.astype(">c8")):
        np.testing.assert_array_equal(arrays.fft(odd), arrays.fft(values))
    repeated = np.broadcast_to(values[0], (16, 16))
    np.testing.assert_array_equal(arrays.fft(repeated), arrays.fft(repeated.copy()))
    for odd in (mapped, values.astype(">c8")):
        with pytest.raises(ValueError, match="cannot be written"):
            arrays.fft(values, out=odd)


def test_nothing_in_gives_nothing_out():
    band = {"sample_rate": 2e5, "center_freq": 150e6}
    assert arrays.dedisperse(noise(0, 3, 2), [1, 2], **band).shape == (0, 2, 1, 24)
    assert arrays.channelize(noise(0), [gpudsp.channel(150e6, 1e4)], **band)[0].shape == (0,)
    assert arrays.upsample(noise(0, 4, 4), 2, 2).shape == (0, 8, 8)
    assert arrays.sparse_fft(noise(0, 4096), 3).bins.shape == (0, 3)


@pytest.mark.parametrize("library", libraries("torch-cpu", "torch-cuda"))
def test_a_tensors_flags_are_honoured(library):
    library, values = library_named(library), noise(99)
    x = library.put(values)
    np.testing.assert_array_equal(library.get(arrays.unpack(x.conj())), values.conj())
    np.testing.assert_array_equal(library.get(arrays.unpack(x.conj().imag)), -values.imag)
    with pytest.raises(ValueError, match="cannot be written"):
        arrays.unpack(x, out=x.clone().conj())
    with pytest.raises(TypeError, match="detach"):
        arrays.unpack(x.requires_grad_())


def test_another_librarys_arrays_are_taken_and_given_back(device):
    values = noise(20, 6)
    x = Standard(arrays.upload(values, device)[::-2])
    result = arrays.unpack(x, 2)
    assert type(result) is Standard
    assert result.__dlpack_device__() == x.__dlpack_device__()
    np.testing.assert_array_equal(arrays.upload(result, "cpu").numpy(), 2 * values[::-2])
    # 0 is not allowed, and 1 and 2 stand for the default streams.
    assert x.streams == [None] if device == "cpu" else x.streams[0] > 2
    assert type(arrays.unpack(Foreign(x.inner))) is arrays.Array


def test_an_unknown_device_is_refused():
    x = Foreign(noise(9))
    x.__dlpack_device__ = lambda: (10, 0)
    with pytest.raises(ValueError, match="move it to the CPU or an NVIDIA GPU"):
        arrays.unpack(x)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_an_input_is_let_go(wrap):
    values = noise(8, 8)
    watched = weakref.ref(values)
    arrays.fft(wrap(values))
    with pytest.raises(ValueError, match="axes"):
        arrays.fft(wrap(values), axes="none")
    del values
    gc.collect()
    assert watched() is None


def test_a_borrower_keeps_the_memory():
    values = noise(99, 4)
    borrowed = np.from_dlpack(arrays.upload(values, "cpu")[::-1])
    arrays.upload(0 * values, "cpu").__dlpack__()
    np.testing.assert_array_equal(borrowed, values[::-1])


@pytest.mark.parametrize("library", OWN)
def test_our_own_array(library):
    library, values = library_named(library), noise(6, 5, 4, dtype="i2")
    x = library.put(values.T).T
    assert (x.shape, x.dtype, len(x)) == (values.shape, values.dtype, 6)
    assert x.device.startswith(library.device)
    for key in (np.s_[-1], np.s_[1:99, 2], np.s_[::-2, 1:, -1], np.s_[4:2], np.s_[1, 2, 3]):
        np.testing.assert_array_equal(x[key].numpy(), values[key])
    x[1:] = x[:-1]
    x[0, ::2] = arrays.upload(values[5, :3], "cpu")
    values[1:], values[0, ::2] = values[:-1].copy(), values[5, :3].copy()
    np.testing.assert_array_equal(library.put(x).reshape([30, 4]).numpy(), values.reshape(30, 4))
    for key in (6, -7, (0, 0, 0, 0)):
        with pytest.raises(IndexError):
            x[key]
    with pytest.raises(ValueError, match="contiguous"):
        x.reshape([30, 4])
    with pytest.raises(ValueError, match="cannot be copied into"):
        x[0] = x[1:]


def test_other_threads_run_during_a_call():
    x, band = noise(1 << 20), {"sample_rate": 2e5, "center_freq": 150e6}
    stream, go, seen = arrays.Dedisperser(range(16), **band), threading.Event(), []
    stream.feed(x[:9])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(60)  # so that only a release lets the other thread in
    try:
        other = threading.Thread(target=lambda: go.wait() and seen.append(True))
        other.start()
        go.set()
        stream.feed(x)
        assert seen
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.gpu
def test_two_devices_are_not_mixed():
    values = noise(99, 99)
    x = arrays.upload(values, "cuda")
    with pytest.raises(ValueError, match="on one device"):
        arrays.offsets(x, values)
    with pytest.raises(ValueError, match="on the input's device"):
        arrays.fft(x, out=values)
    with pytest.raises(BufferError, match="must be copied"):
        x.__dlpack__(dl_device=(1, 0), copy=False)


@pytest.mark.gpu
def test_a_thread_keeps_its_cuda_context():
    def contexts():
        driver, before, after = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
        assert driver.cuCtxGetCurrent(ctypes.byref(before)) == 0
        arrays.fft(Foreign(arrays.upload(noise(8, 8), f"cuda:{last}").T)).numpy()
        arrays.clear_cache()
        assert driver.cuCtxGetCurrent(ctypes.byref(after)) == 0
        return before.value, after.value

    last = gpudsp.gpu_count() - 1
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(contexts).result() == (None, None)


@pytest.mark.parametrize("library", libraries("cupy-cuda", "torch-cuda"))
@pytest.mark.parametrize("lent", [False, True])
def test_work_that_is_queued_on_the_callers_stream_comes_first(library, lent):
    name, library = library.partition("-")[0], library_named(library)
    module, zeros = sys.modules[name], np.zeros(1 << 26, "f4")
    own = arrays.upload(zeros, "cuda")
    is_cupy = name == "cupy"
    with (
        module.cuda.Stream(non_blocking=True)
        if is_cupy
        else module.cuda.stream(module.cuda.Stream())
    ):
        x = module.from_dlpack(own) if lent else library.put(zeros)
        for _ in range(2):  # the first plans, which waits for the whole GPU
            for _ in range(200):
                x += 1
            result = arrays.unpack((own if lent else x)[-999:], 2)
    np.testing.assert_array_equal(result.numpy() if lent else library.get(result), 800)


@pytest.mark.parametrize("dtype", ["i2", "c8"])
def test_a_long_input_is_channelized_where_it_lies_to_the_same_bits(device, dtype):
    samples = 3 * (96 << 20) // np.dtype(dtype).itemsize if device == "cuda" else 1 << 24
    x = np.resize(noise(1_000_003, dtype=dtype), samples + 12345)
    wanted = gpudsp.channel_list([1.1e5, 3.03e5], [1e4, 4e4])
    settings = {"sample_rate": 1e6, "fft_size": 25_600}
    whole = arrays.channelize(arrays.upload(x, device), wanted, **settings)
    stream = arrays.Channelizer(wanted, **settings)
    # The first are all too short to be read in place. In the second, a long piece starts oddly.
    for cuts in (range(20_000, len(x), len(x) // 500), [20_000, 1_000_001, len(x) - 1001]):
        pieces = [stream.feed(arrays.upload(piece, device)) for piece in np.split(x, cuts)]
        for port, parts in enumerate(zip(*pieces, stream.flush(), strict=True)):
            joined = np.concatenate([part.numpy() for part in parts])
            assert np.array_equal(joined, whole[port].numpy())
