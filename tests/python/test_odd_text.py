# SPDX-License-Identifier: GPL-3.0-or-later
"""Names of files and of sources stay text in headers, JSON, CSV, pictures and messages."""

import csv
import html
import json
import os
import re
import struct
from pathlib import Path
from xml.etree import ElementTree

import filterbank_files
import flowgraphs
import lofar_files
import numpy as np
import pmt
import pytest
import radio_files
import scenes
import telescope_files
import tones
from gnuradio import gpudsp
from launcher import fail, succeed

# Each would break or change one of the formats, if it were pasted in.
ODD = b"=1+1,\"a\" 'b' $\\frac{x$ `c` {0} %s <&>\nNBIT 4\r\t\x1b[31m \xff\xc3 \xc3\xa9"
NAME = os.fsdecode(ODD)
AS_TEXT = ODD.decode(errors="replace")
ESCAPED = r"""=1+1,"a" 'b' $\frac{x$ `c` {0} %s <&>\nNBIT 4\r\t\x1b[31m \xff\xc3 é"""
IN_A_FILTERBANK = "".join(chr(byte) if 32 <= byte < 127 else "_" for byte in ODD)


def strict_json(text):
    value = json.loads(text)
    json.dumps(value, ensure_ascii=False).encode()  # which refuses half of a surrogate pair
    return value


def write_filterbank(path, **keys):
    levels = telescope_files.codes((256, 8, 1), 8)
    name = struct.pack("<i", len(ODD)) + ODD
    path.write_bytes(telescope_files.filterbank(levels, 8, source_name=name, **keys))
    return path


def words_in(picture):
    """Matplotlib puts each text into a comment, before the outlines of its letters."""
    parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True))
    found = ElementTree.parse(picture, parser).iter(ElementTree.Comment)
    return " ".join(html.unescape(comment.text.strip()) for comment in found)


def assert_one_plain_line(text):
    assert text.removesuffix("\n").isprintable(), text


def test_info_keeps_a_fact_to_a_line(tmp_path):
    lines = succeed("info", write_filterbank(tmp_path / NAME)).stdout.split("\n")
    assert all(line.isprintable() for line in lines)
    assert lines[0] == f"file           {tmp_path}/{ESCAPED} (filterbank)"
    assert lines[1].startswith(f"source         {ESCAPED[:50]}")


def test_info_gives_valid_json(tmp_path):
    path = write_filterbank(tmp_path / NAME)
    os.truncate(path, path.stat().st_size - 1)
    facts = strict_json(succeed("info", path, "--json").stdout)
    assert (facts["path"], facts["source_name"]) == (f"{tmp_path}/{AS_TEXT}", AS_TEXT)
    assert AS_TEXT in facts["warnings"][0]


@pytest.mark.parametrize("content", [None, b"not a recording"])
def test_an_error_names_the_file(tmp_path, content):
    if content:
        (tmp_path / NAME).write_bytes(content)
    with pytest.raises((RuntimeError, ValueError), match=re.escape(AS_TEXT)):
        gpudsp.describe(tmp_path / NAME)
    message = fail("info", tmp_path / NAME)
    assert ESCAPED[:50] in message
    assert_one_plain_line(message)


def test_a_name_is_not_cut_at_a_nul(tmp_path):
    path = write_filterbank(tmp_path / "a.fil")
    with pytest.raises(ValueError, match="has a NUL"):
        gpudsp.describe(f"{path}\0.old")
    with pytest.raises(ValueError, match="has a NUL"):
        gpudsp.filterbank_sink(gpudsp.stream_format("rf32", 16, 1, 1, False), f"{tmp_path}/b\0c")


@pytest.mark.parametrize("devices", ["cpu", "cpu,cpu"])
def test_a_dedispersed_file_and_its_side_file_can_be_resumed(tmp_path, devices):
    source = ODD.partition(b"\n")[0]
    recording = telescope_files.dada(telescope_files.voltages((8192, 1, 2)), SOURCE="?" * 60)
    (tmp_path / NAME).write_bytes(recording.replace(b"?" * 60, (source + b"\xff").ljust(60)))
    command = ["dedisperse", NAME, "--dm", "1,1,2", "-o", NAME, "--device", devices]
    succeed(*command, cwd=tmp_path, errors="replace")
    paths = filterbank_files.finished(tmp_path)
    assert [path.name for path in paths] == [f"{NAME}_cDM00{dm}.00_P000.fil" for dm in (1, 2)]
    header, _ = filterbank_files.read(paths[0])
    assert (header["rawdatafile"], header["source_name"]) == (
        IN_A_FILTERBANK,
        f"{source.decode()}_",
    )
    settings = strict_json(Path(f"{paths[0]}.json").read_text())["settings"]
    assert (settings["input"], settings["input source"][0]) == (AS_TEXT, f"{source.decode()}\ufffd")
    assert "2 of 2 files are complete" in succeed(*command, "--resume", cwd=tmp_path).stderr


def test_parts_are_joined(tmp_path):
    parts = [write_filterbank(tmp_path / f"{NAME}{top}", fch1=top) for top in (400.0, 392.0)]
    assert_one_plain_line(succeed("join", *parts, "-o", tmp_path / NAME).stderr.split("\n")[-2])
    joined = gpudsp.describe(tmp_path / NAME)
    assert (joined.format.channels, joined.description.source_name) == (16, AS_TEXT)
    notes = strict_json((tmp_path / f"{NAME}.json").read_text())
    assert json.dumps(f"{AS_TEXT}400.0")[1:] in json.dumps(notes)


def test_a_lofar_observation_keeps_its_source_and_gives_back_its_paths(tmp_path):
    voltages = telescope_files.voltages((100, 2, 2))
    path, *_ = lofar_files.write_with_sink(tmp_path / NAME, voltages, source_name=NAME)
    assert path.parent.name == NAME
    found = gpudsp.describe(path).description
    assert (found.source_name, found.origin) == (AS_TEXT, str(lofar_files.raw_of(path)))


def test_simulate_prints_a_path_that_a_script_can_use(tmp_path):
    folder = tmp_path / NAME.replace("\r", "")
    result = succeed("simulate", "-o", folder, "--duration", 0.01, errors="surrogateescape")
    assert os.path.isfile(result.stdout.removesuffix("\n"))


def test_tags_become_annotations_in_valid_json(tmp_path):
    tag = flowgraphs.make_tag(3, ODD, pmt.intern(ODD))
    sink = gpudsp.sigmf_sink(gpudsp.stream_format("rf32"), tmp_path / NAME, 1000)
    flowgraphs.run_chain(flowgraphs.Source(np.zeros(10, np.float32), [tag]), sink)
    (note,) = strict_json(Path(sink.paths()[1]).read_text())["annotations"]
    assert (note["core:label"], note["core:comment"]) == (AS_TEXT, AS_TEXT)


def test_channelize_passes_an_annotation_on(tmp_path):
    note = radio_files.core(sample_start=100, label=AS_TEXT)
    stem = radio_files.sigmf(tmp_path / NAME, bytes(4000), annotations=[note])
    succeed("channelize", stem, "--channel", "0:250", "-o", tmp_path / NAME, "--device", "cpu")
    meta = strict_json((tmp_path / f"{NAME}_000.sigmf-meta").read_text())
    assert [each["core:label"] for each in meta["annotations"]] == [AS_TEXT]


def assert_only_numbers(table, words=()):
    with open(table, newline="", encoding="ascii") as lines:
        heading, *rows = csv.reader(lines)
    cells = [[float(cell) for cell in row if cell not in words] for row in rows]
    assert {len(row) for row in cells} == {len(heading) - bool(words)}


def test_the_picture_of_a_filterbank_has_its_name(tmp_path):
    pytest.importorskip("matplotlib")
    succeed("plot", write_filterbank(tmp_path / NAME), "-o", tmp_path / f"{NAME}.svg")
    assert ESCAPED in words_in(tmp_path / f"{NAME}.svg")


def test_the_table_and_picture_of_tones(tmp_path):
    pytest.importorskip("matplotlib")
    tones.on_bins(4096, [5], [1]).tofile(tmp_path / NAME)
    table, picture = tmp_path / f"{NAME}.csv", tmp_path / "out.svg"
    options = ["--format", "cf32", "--rate", "1M", "--size", 4096, "--max", 1, "--device", "cpu"]
    succeed("tones", tmp_path / NAME, *options, "-o", table, "--plot", picture)
    assert_only_numbers(table, ["sparse", "dense"])
    assert ESCAPED in words_in(picture)


def test_the_table_and_picture_of_offsets(tmp_path):
    pytest.importorskip("matplotlib")
    first, second = scenes.shifted_pair(tmp_path)
    for ending in (".hdr", ""):
        os.rename(f"{first}{ending}", tmp_path / f"{NAME}{ending}")
    table, picture = tmp_path / f"{NAME}.csv", tmp_path / "out.svg"
    succeed("offsets", tmp_path / NAME, second, "-o", table, "--plot", picture, "--device", "cpu")
    assert_only_numbers(table)
    assert ESCAPED in words_in(picture)


def test_an_interferogram_is_read_back_by_its_header(tmp_path):
    pair = scenes.fringe_pair(tmp_path)
    succeed("interferogram", *pair, "--looks", 16, "-o", tmp_path / NAME, "--device", "cpu")
    scenes.assert_fringe_found(tmp_path / NAME, (16, 16))
    assert all(path.read_bytes().isascii() for path in tmp_path.glob("*.hdr"))
