# SPDX-License-Identifier: GPL-3.0-or-later
"""Half precision: how exact it is, where it gives way to single, and who gets it."""

import flowgraphs
import numpy as np
import pytest
import reference
from gnuradio import blocks, gpudsp
from gnuradio.gpudsp import arrays
from reference import SUBBAND_RATE, noise, relative_error, subbands

GRID = {"channels": 2, "fft_size": 16384, "overlap": 1024}
STEP = 14336
KEPT = STEP // 2
DMS = [0.0, 3.0, 7.5]
HALF_ERROR = 2e-3
SINGLE_ERROR = 1e-5


def dedisperse(voltages, device, dms=DMS, **settings):
    described = {"sample_rate": SUBBAND_RATE, "center_freq": subbands(voltages.shape[1]).mean()}
    settings = {"precision": "half", **GRID, **described, **settings}
    there = arrays.upload(voltages.astype(np.complex64), device)
    return arrays.dedisperse(there, dms, **settings).numpy()


def expected(voltages, **settings):
    exact = voltages.astype(np.complex64).astype(complex)
    return reference.dedisperse(exact, subbands(voltages.shape[1]), DMS, **GRID | settings)


def errors_by_frame(voltages):
    """[frame][channel]"""
    made, exact = dedisperse(voltages, "cuda"), expected(voltages)
    frames = [slice(i, i + KEPT) for i in range(0, len(made), KEPT)]
    return np.array(
        [
            [relative_error(made[rows, ..., i], exact[rows, ..., i]) for i in range(made.shape[-1])]
            for rows in frames
        ]
    )


@pytest.mark.parametrize("product", ["I", "IQUV", "coherence"])
@pytest.mark.parametrize("decimation", [1, 2, 3, 4, 16, 64])
@pytest.mark.parametrize("overlap", [1024, 1028, 1056])
def test_it_matches_the_reference(device, product, decimation, overlap):
    voltages = noise(int(4.3 * STEP), 2) * [1, 0.3]
    settings = {"product": product, "decimation": decimation, "overlap": overlap}
    made, exact = dedisperse(voltages, device, **settings), expected(voltages, **settings)
    error = (made - exact).std(axis=0) / exact.std(axis=0)
    assert error.max() < (0.0015 if device == "cuda" else 1e-4)
    assert error.min() > 1e-4 or device == "cpu"


@pytest.mark.gpu
@pytest.mark.parametrize("gains", [(1e-9, 1e-9), (1e9, 1e9), (1e4, 1e-4)])
def test_no_gain_overflows_or_underflows(gains):
    voltages = noise(3 * STEP) * gains
    made = dedisperse(voltages, "cuda", product="coherence").astype(float)
    exact = expected(voltages, product="coherence")
    for index in range(4):
        assert SINGLE_ERROR < relative_error(made[:, :, index], exact[:, :, index]) < HALF_ERROR


@pytest.mark.gpu
@pytest.mark.parametrize("arrival", [2.1, 2.37, 2.5, 2.8])
@pytest.mark.parametrize("polarisation", [0, 1])
def test_the_frame_with_a_giant_pulse_is_single(arrival, polarisation):
    voltages = noise(5 * STEP)
    pulse = reference.dispersed_impulse(len(voltages), arrival * STEP, DMS[2], 150e6)
    voltages[:, 0, polarisation] += 1e4 * pulse
    errors = errors_by_frame(voltages)
    assert errors[2].max() < SINGLE_ERROR
    assert errors[[0, 1, 3, 4]].min() > SINGLE_ERROR and errors.max() < HALF_ERROR


@pytest.mark.gpu
def test_the_channel_with_a_strong_carrier_is_single():
    voltages = noise(3 * STEP)
    voltages[:, 0, 1] += 60 * np.exp(2j * np.pi * 0.2137 * np.arange(len(voltages)))
    upper, lower = errors_by_frame(voltages).T
    assert upper.max() < SINGLE_ERROR < lower.min() and lower.max() < HALF_ERROR


@pytest.mark.gpu
def test_a_dead_polarisation_stays_zero():
    made = dedisperse(noise(2 * STEP) * [1, 0], "cuda", product="coherence")
    assert made[:, :, 0].min() > 0 and not made[:, :, 1:].any()


@pytest.mark.gpu
def test_rounding_leaves_no_pattern_that_repeats_with_the_frames():
    voltages = noise(128 * STEP, 2)
    dms = np.linspace(0, 7, 8)
    half, single = (dedisperse(voltages, "cuda", dms, precision=p) for p in ("half", "single"))
    excess = (half - single).mean(axis=(1, 2, 3), dtype=float) / single.mean(dtype=float)
    # Each index of the transform has factors of its own.
    by_index = excess.reshape(128, -1, 16, 32)
    for others in [(0, 1, 2), (0, 1, 3), (0, 2, 3)]:
        assert by_index.mean(axis=others).std() < 1e-5


@pytest.mark.gpu
def test_other_dms_and_the_memory_limit_change_no_bit():
    voltages = noise(40 * STEP, 6)
    voltages[5 * STEP + 5000] *= 1000
    whole = dedisperse(voltages, "cuda")
    with pytest.raises(RuntimeError, match="this job needs") as refusal:
        dedisperse(voltages, "cuda", memory_limit=1)
    least = float(str(refusal.value).split("needs ")[1].split(" MiB")[0])
    assert np.array_equal(dedisperse(voltages, "cuda", memory_limit=int(least + 2) << 20), whole)
    assert np.array_equal(dedisperse(voltages, "cuda", DMS[1:2]), whole[:, 1:2])


def levels(device, precision, bits=8, averaged=False, tapped=False, dms=(*DMS, 9.0)):
    format, source = flowgraphs.voltage_source(noise(6 * STEP), subbands(1))
    chain = [gpudsp.dedisperser(format, dms, precision=precision, device=device, **GRID)]
    if averaged:
        chain.append(gpudsp.channel_averager(chain[-1].output_format(), 2, device=device))
    chain.append(gpudsp.requantiser(chain[-1].output_format(), bits, device=device))
    sink = flowgraphs.Sink(chain[-1].output_format())
    graph = flowgraphs.connect(source, *chain, sink)
    if tapped:
        graph.connect(chain[-2], blocks.null_sink(chain[-2].output_format().item_size))
    flowgraphs.run(graph)
    assert chain[0].error() == ""
    return sink.bytes()


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("after", "chosen", "other"),
    [
        ({}, "half", "single"),
        ({"bits": 2}, "half", "single"),
        ({"averaged": True}, "half", "single"),
        ({"bits": 16}, "single", "half"),
        ({"tapped": True}, "single", "half"),
        ({"averaged": True, "tapped": True}, "single", "half"),
    ],
)
def test_auto_is_half_only_if_every_reader_rounds(after, chosen, other):
    made = levels("cuda", "auto", **after)
    assert np.array_equal(made, levels("cuda", chosen, **after))
    assert not np.array_equal(made, levels("cuda", other, **after))


def test_auto_gives_arrays_in_single(device):
    voltages = noise(2 * STEP)
    made = dedisperse(voltages, device, precision="auto")
    assert relative_error(made, expected(voltages)) < SINGLE_ERROR


@pytest.mark.gpu
def test_auto_is_single_for_few_dms():
    few = {p: levels("cuda", p, dms=DMS[:3]) for p in ("auto", "single", "half")}
    assert np.array_equal(few["auto"], few["single"])
    assert not np.array_equal(few["auto"], few["half"])


def test_an_unknown_precision_is_refused():
    with pytest.raises(ValueError, match="use auto, single or half"):
        dedisperse(noise(STEP), "cpu", precision="double")
