# SPDX-License-Identifier: GPL-3.0-or-later
"""Stopping a live flowgraph gives the files that the end of the same stream would give."""

import json
import time

import captures
import flowgraphs
import numpy as np
import pmt
import pytest
from captures import CENTER, COMPLEX, RATE, noise
from gnuradio import analog, blocks, gpudsp, gr

FLOAT = gpudsp.stream_format("rf32")
SAMPLES = noise(100_003)


def channelizer(device, count=1):
    wanted = gpudsp.channel_list([CENTER + 2e4] * count, [48e3] * count)
    return gpudsp.channelizer(COMPLEX, wanted, device=device)


def channel(device, stem):
    return [channelizer(device), gpudsp.sigmf_sink(COMPLEX, stem)]


def audio(device, stem):
    return [channelizer(device), analog.nbfm_rx(16_000, 48_000), gpudsp.sigmf_sink(FLOAT, stem)]


def stock_file(device, stem):
    return [channelizer(device), blocks.file_sink(8, str(stem))]


def raw(_, stem):
    return [gpudsp.sigmf_sink(COMPLEX, stem)]


def filterbank(device, stem, bits=8, **sink):
    spectra = gpudsp.dedisperser(COMPLEX, [0.01, 0.02], 4, 4, device=device)
    aligner = gpudsp.aligner(spectra.output_format(), device=device)
    levels = gpudsp.requantiser(aligner.output_format(), bits, device=device)
    return [spectra, aligner, levels, gpudsp.filterbank_sink(levels.output_format(), stem, **sink)]


def tones(device, stem):
    finder = gpudsp.tone_finder(COMPLEX, 4096, 2, "dense", threshold_db=0, device=device)
    return [finder, gpudsp.tones_sink(2, stem)]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("chain", [raw, channel, audio, stock_file, filterbank, tones])
def test_all_that_was_taken_in_is_written_and_named(device, tmp_path, chain):
    for name in ("ended", "stopped"):
        (tmp_path / name).mkdir()
    flowgraphs.run_chain(
        captures.radio(SAMPLES, pause_at=None), *chain(device, tmp_path / "ended/out")
    )
    source, members = captures.radio(SAMPLES), chain(device, tmp_path / "stopped/out")
    captures.stop_after(source, flowgraphs.connect(source, *members))

    assert members[0].error() == ""
    ended, stopped = contents(tmp_path / "ended"), contents(tmp_path / "stopped")
    assert ended.keys() == stopped.keys() and max(map(len, ended.values())) > 1000
    assert [len(stopped[name]) for name in ended] == [len(ended[name]) for name in ended]
    if chain is not audio:  # whose filters round by the alignment of their calls
        assert stopped == ended


class SlowListener(gr.basic_block):
    def __init__(self):
        super().__init__("slow_listener", None, None)
        self.count = 0
        self.message_port_register_in(pmt.intern("store"))
        self.set_msg_handler(pmt.intern("store"), self.take)

    def take(self, _message):
        time.sleep(0.01)
        self.count += 1

    def num_messages(self):
        return self.count


@pytest.mark.parametrize("kind", [blocks.message_debug, SlowListener])
def test_messages_of_the_last_samples_arrive(device, kind):
    source, spectra = captures.radio(SAMPLES), channelizer(device)
    finder = gpudsp.tone_finder(COMPLEX, 4096, 2, "dense", threshold_db=0, device=device)
    results, listener = blocks.null_sink(finder.output_signature().sizeof_stream_item(0)), kind()
    graph = flowgraphs.connect(source, spectra, finder, results)
    graph.msg_connect(finder, "tones", listener, "store")
    captures.stop_after(source, graph)
    assert listener.num_messages() == finder.nitems_read(0) // 4096 > 0


def test_a_slow_stock_branch_neither_holds_the_stop_up_nor_cuts_the_others(device, tmp_path):
    source = blocks.vector_source_c(SAMPLES, True, 1, flowgraphs.radio_tags(0, 0, CENTER, RATE)[1:])
    block, sink = channelizer(device, 2), gpudsp.sigmf_sink(COMPLEX, tmp_path / "out")
    graph = flowgraphs.connect(source, block, sink)
    graph.connect((block, 1), blocks.throttle(8, 1e4), blocks.null_sink(8))
    graph.start()
    flowgraphs.wait_until(sink.samples)
    graph.stop()
    flowgraphs.wait(graph)
    assert sink.error() == ""
    assert len(captures.samples(tmp_path / "out")) == -(-block.nitems_read(0) // 4)


@pytest.mark.parametrize("relays", [0, 2])
def test_a_mixer_with_an_oscillator_of_its_own_loses_nothing(device, tmp_path, relays):
    source, mixer = captures.radio(SAMPLES), blocks.multiply_cc()
    block, sink = channel(device, tmp_path / "out")
    graph = flowgraphs.connect(source, block, mixer, sink)
    oscillator = analog.sig_source_c(48e3, analog.GR_COS_WAVE, 1e3, 1)
    graph.connect(oscillator, *(blocks.copy(8) for _ in range(relays)), (mixer, 1))
    captures.stop_after(source, graph)
    assert sink.error() == ""
    # At any end, the mixer leaves what does not fill a vector register.
    assert len(captures.samples(tmp_path / "out")) == pytest.approx(len(SAMPLES) / 4, abs=8)


def restarted(members, tags):
    """Runs half of the stream, stops, and runs the rest."""
    source = captures.radio(SAMPLES, tags, pause_at=50_000)
    graph = flowgraphs.connect(source, *members)
    captures.stop_after(source, graph)
    source.resume()
    return graph


def test_named_filterbanks_are_opened_again_and_keep_their_time(device, tmp_path):
    members = filterbank(device, tmp_path / "out", bits=1)
    late = flowgraphs.time_tag(50_000, 50_000 / RATE + 0.25)
    graph = restarted(members, [*flowgraphs.radio_tags(0, 0, CENTER, RATE), late])
    assert len(list(tmp_path.glob("*.fil"))) == 2
    flowgraphs.run(graph)

    assert members[0].error() == "" and not list(tmp_path.glob("*.part"))
    for path in members[-1].paths():
        with open(path + ".json") as file:
            notes = json.load(file)
        recording = gpudsp.describe(path)
        assert recording.samples == notes["spectra"]
        seconds = recording.samples / recording.description.sample_rate
        assert seconds == pytest.approx(len(SAMPLES) / RATE + 0.25, abs=2e-3)
        assert any("gap" in event for event in notes["events"])


@pytest.mark.parametrize("bits", [1, 32])
def test_named_psrfits_is_opened_again_and_gets_the_filterbanks_spectra(device, tmp_path, bits):
    late = flowgraphs.time_tag(50_000, 50_000 / RATE + 0.25)
    found = []
    for file_format in ("sigproc", "psrfits"):
        members = filterbank(device, tmp_path / "out", bits, file_format=file_format)
        flowgraphs.run(restarted(members, [*flowgraphs.radio_tags(0, 0, CENTER, RATE), late]))
        source = gpudsp.recording_source(members[-1].paths()[1:], values="calibrated")
        found.append(flowgraphs.collect(source).data())
    # At 1 bit, a row that is all gap reads as zeros, and scales may change within a row.
    assert found[0].shape == found[1].shape
    assert np.allclose(found[0][-2000:], found[1][-2000:], rtol=0 if bits == 32 else 0.2, atol=0)


def test_a_named_recording_is_opened_again_with_its_annotations(tmp_path):
    notes = [flowgraphs.make_tag(at, "burst", pmt.PMT_T) for at in (10, 60_000)]
    (sink,) = raw("cpu", tmp_path / "out")
    flowgraphs.run(restarted([sink], [*flowgraphs.radio_tags(0, 0, CENTER, RATE), *notes]))
    assert np.array_equal(captures.samples(tmp_path / "out"), SAMPLES)
    labels = [one["core:label"] for one in captures.meta(tmp_path / "out")["annotations"]]
    assert labels == ["burst", "gap", "burst"]


def test_a_file_that_took_the_name_meanwhile_is_left_alone(tmp_path):
    (sink,) = raw("cpu", tmp_path / "out")
    graph = restarted([sink], None)
    (tmp_path / "out.sigmf-data").rename(tmp_path / "kept")
    (tmp_path / "out.sigmf-data").write_text("another")
    flowgraphs.run(graph)
    assert "was moved or replaced" in sink.error()
    assert (tmp_path / "out.sigmf-data").read_text() == "another"
    assert np.array_equal(np.fromfile(tmp_path / "kept", "c8"), SAMPLES[:50_000])


def test_a_stock_block_can_be_stopped_as_usual_in_a_later_flowgraph(device):
    copy = blocks.copy(8)
    for _ in range(20):
        graph = flowgraphs.connect(blocks.null_source(8), gpudsp.unpacker(COMPLEX, device=device))
        graph.connect(graph.python_blocks[-1], copy, blocks.null_sink(8))
        graph.start()
        graph.stop()
        flowgraphs.wait(graph)
        graph.disconnect_all()
    sink = blocks.null_sink(8)
    graph = flowgraphs.connect(blocks.null_source(8), copy, sink)
    graph.start()
    flowgraphs.wait_until(lambda: sink.nitems_read(0) > 100_000)
    graph.stop()
    flowgraphs.wait(graph)
