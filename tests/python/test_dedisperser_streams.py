# SPDX-License-Identifier: GPL-3.0-or-later
"""How the dedisperser learns about its input, describes its output, and refuses."""

import re

import flowgraphs
import numpy as np
import pmt
import pytest
import reference
from flowgraphs import Sink, Source, collect, make_tag, seconds_after_start, time_tag
from gnuradio import blocks, gpudsp
from reference import SUBBAND_RATE, noise, relative_error, subbands

GRID = {"fft_size": 8192, "overlap": 512}
RADIO = gpudsp.stream_format("cf32")
LOFAR = gpudsp.stream_format("cs8", 2, 2)
RADIO_RATE, RADIO_CENTRE = 2e6, 408e6


def radio_samples():
    voltages = noise(20000, 1, 1)
    expected = reference.dedisperse(voltages, [RADIO_CENTRE], [10], rate=RADIO_RATE, **GRID)
    return voltages.ravel().astype(np.complex64), expected


def radio_tags(centre=RADIO_CENTRE):
    return flowgraphs.radio_tags(0, 0, centre, RADIO_RATE)


@pytest.mark.parametrize("sideband", ["auto", "upper", "lower"])
def test_a_plain_complex_stream_is_described_by_parameters(device, sideband):
    samples, expected = radio_samples()
    source = blocks.vector_source_c(samples.conj() if sideband == "lower" else samples)
    radio = {"sample_rate": RADIO_RATE, "center_freq": RADIO_CENTRE, "sideband": sideband}
    block = gpudsp.dedisperser(RADIO, [10], device=device, **radio, **GRID)
    assert relative_error(collect(source, block).data(), expected) < 1e-4


def test_a_plain_complex_stream_is_described_by_a_radios_tags(device):
    samples, expected = radio_samples()
    source = blocks.vector_source_c(samples, tags=radio_tags())
    sink = collect(source, gpudsp.dedisperser(RADIO, [10], device=device, **GRID))
    assert relative_error(sink.data(), expected) < 1e-4
    assert seconds_after_start(sink.tags("rx_time")[0]) == pytest.approx(0, abs=1e-9)


def test_a_given_sky_frequency_replaces_the_tuners():
    samples, expected = radio_samples()
    source = blocks.vector_source_c(samples, tags=radio_tags(centre=70e6))
    block = gpudsp.dedisperser(RADIO, [10], center_freq=RADIO_CENTRE, device="cpu", **GRID)
    assert relative_error(collect(source, block).data(), expected) < 1e-4


def test_unlisted_subbands_touch_and_rise_around_the_centre():
    voltages = noise(10000, 4)
    format, items = flowgraphs.encode(voltages)
    band = {"sample_rate": SUBBAND_RATE, "center_freq": subbands(4).mean()}
    sink = collect(Source(items), gpudsp.dedisperser(format, [50], device="cpu", **band, **GRID))
    expected = reference.dedisperse(voltages, subbands(4), [50], **GRID)
    assert relative_error(sink.data(), expected) < 1e-4


def test_the_output_is_described_by_its_tags(device):
    frequencies = subbands(6)[[5, 0, 1]]
    format, source = flowgraphs.voltage_source(
        noise(20000, 3), frequencies, source_name="B0329+54", declination=-0.5, part=3
    )
    settings = {"channels": 4, "decimation": 5, "product": "IQUV", **GRID}
    block = gpudsp.dedisperser(format, [1.5, 3], device=device, **settings)
    sink = collect(source, block)

    assert block.output_format() == gpudsp.stream_format("rf32", 12, 4, 2, False)
    centres = np.sort(reference.channel_centres(frequencies, 4), None)[::-1]
    output = sink.description()
    np.testing.assert_allclose(output.frequencies, centres, rtol=1e-14)
    assert (output.sample_rate, output.channel_width) == (SUBBAND_RATE / 20, SUBBAND_RATE / 4)
    assert (output.product, output.dms) == ("IQUV", [1.5, 3])
    assert (output.fft_size, output.overlap) == (8192, 512)
    assert (output.source_name, output.part) == ("B0329+54", 3)
    assert (output.right_ascension, output.declination) == (None, -0.5)

    (time,), (rate,), (centre,) = (sink.tags(key) for key in ("rx_time", "rx_rate", "rx_freq"))
    assert time.offset == rate.offset == centre.offset == 0
    assert seconds_after_start(time) == pytest.approx(0, abs=1e-9)
    assert pmt.to_double(rate.value) == SUBBAND_RATE / 20
    assert pmt.to_double(centre.value) == pytest.approx((centres[0] + centres[-1]) / 2, abs=1e-3)


def test_other_tags_move_to_the_spectrum_that_holds_their_sample(device):
    offsets = [0, 23, 24, 7167, 7168, 19991, 19999]
    marks = [make_tag(offset, "mark", pmt.from_long(offset)) for offset in offsets]
    format, source = flowgraphs.voltage_source(noise(20000), [150e6], tags=marks)
    sink = collect(source, gpudsp.dedisperser(format, [5], decimation=3, device=device, **GRID))
    found = sorted((pmt.to_long(tag.value), tag.offset) for tag in sink.tags("mark"))
    assert found == [(offset, min(offset // 24, 20000 // 24 - 1)) for offset in offsets]


def test_a_jump_in_time_ends_one_stream_and_starts_another(device):
    voltages, cut, settings = noise(30000), 10007, {"decimation": 3, **GRID}
    format, source = flowgraphs.voltage_source(voltages, [150e6], tags=[time_tag(cut, 7.5)])
    sink = collect(source, gpudsp.dedisperser(format, [50], device=device, **settings))

    halves = [reference.dedisperse(v, [150e6], [50], **settings) for v in np.split(voltages, [cut])]
    assert relative_error(sink.data(), np.concatenate(halves)) < 1e-4
    times = sink.tags("rx_time")
    assert [tag.offset for tag in times] == [0, cut // 24]
    assert seconds_after_start(times[1]) == pytest.approx(7.5, abs=1e-9)


def test_a_time_tag_that_agrees_with_the_count_leaves_no_seam(device):
    voltages, on_time = noise(30000), time_tag(10007, 10007 / SUBBAND_RATE)
    format, source = flowgraphs.voltage_source(voltages, [150e6], tags=[on_time])
    sink = collect(source, gpudsp.dedisperser(format, [50], device=device, **GRID))
    assert relative_error(sink.data(), reference.dedisperse(voltages, [150e6], [50], **GRID)) < 1e-4


def test_a_retune_changes_the_chirp_from_its_sample_on(device):
    samples, _ = radio_samples()
    retune = make_tag(8000, "rx_freq", pmt.from_double(610e6))
    source = Source(samples, [*radio_tags(), retune])
    sink = collect(source, gpudsp.dedisperser(RADIO, [10], device=device, **GRID))

    halves = [
        reference.dedisperse(half[:, None, None], [centre], [10], rate=RADIO_RATE, **GRID)
        for half, centre in zip(np.split(samples, [8000]), [RADIO_CENTRE, 610e6], strict=True)
    ]
    assert relative_error(sink.data(), np.concatenate(halves)) < 1e-4
    centres = [(tag.offset, pmt.to_double(tag.value)) for tag in sink.tags("rx_freq")]
    assert centres == [(0, RADIO_CENTRE), (1000, 610e6)]


def test_a_second_run_remembers_nothing_of_the_first(device):
    voltages, settings = noise(20011), {"decimation": 7, **GRID}
    format, source = flowgraphs.voltage_source(voltages, [150e6])
    block = gpudsp.dedisperser(format, [50], device=device, **settings)
    sink = Sink(block.output_format())
    graph = flowgraphs.connect(source, block, sink)
    expected = reference.dedisperse(voltages, [150e6], [50], **settings)
    for _ in range(2):
        flowgraphs.run(graph)
        assert relative_error(sink.data(), expected) < 1e-4
        source.rewind()
        sink.clear()


@pytest.mark.parametrize("dm, lowest, channels", [(0, 150e6, 8), (80, 110e6, 1), (57, 30e6, 8)])
def test_chosen_sizes_cover_the_smearing_whatever_the_device(device, dm, lowest, channels):
    sizes = set()
    for where, limit in [("cpu", 4 << 30), (device, 1 << 30)]:
        block = gpudsp.dedisperser(LOFAR, [0, dm], channels, memory_limit=limit, device=where)
        assert (block.fft_size(), block.overlap()) == (0, -1)
        output = block.prepare(flowgraphs.description(subbands(2, lowest)[::-1]))
        assert (output.fft_size, output.overlap) == (block.fft_size(), block.overlap())
        sizes.add((output.fft_size, output.overlap))
    ((fft_size, overlap),) = sizes
    assert overlap % (2 * channels) == 0 and fft_size > 2 * overlap
    assert reference.dm_that_smears(overlap, channels, lowest) >= dm


def test_too_little_overlap_is_refused_with_the_size_needed():
    def prepare(overlap):
        block = gpudsp.dedisperser(LOFAR, [1, 57], overlap=overlap, device="cpu")
        block.prepare(flowgraphs.description(subbands(2, 30e6)))

    with pytest.raises(ValueError, match="overlap") as refusal:
        prepare(2048)
    needed = int(re.search(r"at least (\d+)", str(refusal.value))[1])
    assert needed == pytest.approx(57 / reference.dm_that_smears(1, 8, 30e6), abs=16)
    prepare(needed)
    with pytest.raises(ValueError, match="overlap"):
        prepare(needed - 16)


@pytest.mark.parametrize(
    "arguments, named",
    [
        ({"dms": []}, "DM"),
        ({"dms": [1, float("nan")]}, "DM"),
        ({"channels": 0}, "channels"),
        ({"channels": 12}, "power of two"),
        ({"channels": 8192}, "4096"),
        ({"decimation": 0}, "decimation"),
        ({"product": "XY"}, "product"),
        ({"product": "voltages", "decimation": 2}, "decimation"),
        ({"product": "IQUV", "format": RADIO}, "polarisation"),
        ({"product": "IQUV", "normalise_ffts": 4}, "normalise_ffts"),
        ({"fft_size": 1000}, "multiple of 16"),
        ({"overlap": 8}, "multiple of 16"),
        ({"fft_size": 4096, "overlap": 2048}, "overlap"),
        ({"sideband": "both"}, "sideband"),
        ({"sample_rate": -1}, "rate"),
        ({"format": gpudsp.stream_format("cf32", 4, 1, 2)}, "one DM"),
        ({"format": gpudsp.stream_format("rs8"), "overlap": 16}, "multiple of 32"),
        ({"format": gpudsp.stream_format("cs8", 1, 4)}, "polarisations"),
    ],
    ids=lambda value: value if isinstance(value, str) else "-".join(value),
)
def test_bad_arguments_are_refused_by_name(arguments, named):
    with pytest.raises(ValueError, match=named):
        gpudsp.dedisperser(**{"format": LOFAR, "dms": [10], "device": "cpu", **arguments})


@pytest.mark.parametrize(
    "tags, named",
    [
        ([], "sample_rate"),
        (radio_tags()[:2], "center_freq"),
        (radio_tags(centre=408), "Hz"),
        (radio_tags(centre=30e6), "overlap"),
    ],
    ids=["no rate", "no frequency", "frequency in MHz", "smearing"],
)
def test_a_fault_in_the_tags_ends_the_run_with_a_message(tags, named):
    block = gpudsp.dedisperser(RADIO, [10], device="cpu", **GRID)
    sink = Sink(block.output_format())
    flowgraphs.run_chain(Source(radio_samples()[0], tags), block, sink)
    assert named in block.error()
    assert len(sink.data()) == 0


def test_too_little_memory_is_refused(device):
    with pytest.raises((ValueError, RuntimeError), match="memory"):
        block = gpudsp.dedisperser(LOFAR, [10], memory_limit=1 << 16, device=device)
        block.prepare(flowgraphs.description(subbands(2)))
