# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's reference pages agree with the bindings and with the commands' parser."""

import ast
import inspect
import operator
import re

import manual_pages
import numpy as np
import pmt
import pytest
from gnuradio import gpudsp
from gnuradio.gpudsp.cli import make_parser
from lofar_files import write_with_sink
from manual_pages import ROOT, code_spans, rows

BLOCKS_PAGE = manual_pages.sections(ROOT / "docs" / "blocks.md")
PUBLIC = {name: each for name, each in vars(gpudsp).items() if not name.startswith("_")}
TYPES = sorted(name for name, each in PUBLIC.items() if isinstance(each, type))
BLOCKS = [name for name in TYPES if issubclass(PUBLIC[name], gpudsp.block) and name != "block"]
FUNCTIONS = sorted(name for name, each in PUBLIC.items() if inspect.isroutine(each))
COMMANDS = next(each.choices for each in make_parser()._actions if each.dest == "command")
HEADINGS = list(BLOCKS_PAGE)
FAMILY_OF = {
    name: next(title for title in reversed(HEADINGS[:place]) if not title.islower())
    for place, name in enumerate(HEADINGS)
    if name.islower()
}
# Every other argument must be named in a docstring, or among the shared ones.
PLAIN_ARGUMENTS = {
    *("path", "name", "dm", "dms", "dm_min", "dm_max", "values"),
    *("sample_type", "channels", "polarisations", "trials"),
}
# Programs give these by keyword, so none may be renamed. New arguments go after them.
RELEASED_SIGNATURES = [
    "channel_list(frequencies, rates, bandwidths, like)",
    "channelizer.delay(index)",
    "channelizer.output_format(port)",
    "channelizer.prepare(input)",
    "channelizer.set_bandwidths(bandwidths, transition, attenuation, at)",
    "channelizer.set_center_freq(center_freq, at)",
    "channelizer.set_filter(index, bandwidth, transition, attenuation, at)",
    "channelizer.set_frequencies(frequencies, at)",
    "channelizer.set_frequency(index, frequency, at)",
    "channelizer.set_muted(index, muted, at)",
    "channelizer.set_muted_channels(indices, at)",
    "channelizer.set_taps(index, taps, at)",
    "channelizer.taps(index)",
    "dedisperser.prepare(input)",
    "dedisperser_sizes(format, description, dms, channels, decimation, fft_size, overlap)",
    "describe(path, dataset)",
    "description_tags(format, description, offset)",
    "filterbank_names(prefix, dms, part)",
    "filterbank_sink.set_paths(paths)",
    "filterbank_sink.set_settings(json)",
    "filterbank_sink.summarise(summaries)",
    "group_recordings(paths, sample_rate, sample_type, polarisations)",
    "join_filterbanks(parts, path, overwrite, progress)",
    "read_channels(path)",
    "read_description(value)",
    "read_taps(path)",
    "timestamp.advanced(samples, sample_rate)",
    "timestamp.from_mjd(mjd)",
    "timestamp.seconds_since(earlier)",
    "uniform_grid(first, spacing, count)",
]


def parameters(function):
    """Each name, with the text of its default or None, from the signature that pybind11 writes."""
    if inspect.isfunction(function):
        return dict.fromkeys(inspect.signature(function).parameters)
    signature = re.match(r"\w+\((.*)\) -> ", function.__doc__)
    found, depth, start = {}, 0, 0
    listed = signature[1] + "," if signature and signature[1] else ""
    for end, letter in enumerate(listed):
        depth += (letter in "([") - (letter in ")]")
        if letter == "," and depth == 0:
            declared, _, default = listed[start:end].partition(" = ")
            found[declared.partition(":")[0].strip()] = default or None
            start = end + 1
    found.pop("self", None)
    return found


def family_text(name):
    """What a family's heading says holds for each of its blocks."""
    return BLOCKS_PAGE[FAMILY_OF[name]]


def listed_arguments(name):
    """Each in the page's signature, with the text of its default or None."""
    signature = re.match(rf"\n`({name}\([^`]*\))`\n", BLOCKS_PAGE[name])
    call = ast.parse(signature[1], mode="eval").body
    required = {each.id: None for each in call.args}
    return required | {each.arg: ast.unparse(each.value) for each in call.keywords}


def explanation(member):
    """Its docstring, without the signature that pybind11 puts first."""
    return re.sub(r"\A\w+\(.*\) -> .*", "", member.__doc__ or "").strip()


@pytest.mark.parametrize("name", BLOCKS)
def test_arguments_and_defaults(name):
    listed, bound = listed_arguments(name), parameters(PUBLIC[name].__init__)
    assert list(listed) == list(bound)
    for argument, default in listed.items():
        assert bool(default) == bool(bound[argument]), argument
        if default:
            stated, actual = (eval(text, dict(PUBLIC)) for text in (default, bound[argument]))
            assert stated == actual or repr(stated) == repr(actual), argument


@pytest.mark.parametrize("signature", RELEASED_SIGNATURES)
def test_released_keywords_keep_their_names(signature):
    name, *arguments = re.findall(r"[\w.]+", signature)
    assert list(parameters(operator.attrgetter(name)(gpudsp)))[: len(arguments)] == arguments


@pytest.mark.parametrize("name", [*TYPES, "user_block"])
def test_help_explains_every_argument_method_and_field(name):
    kind = getattr(gpudsp, name)
    kinds = [kind, *(base for base in kind.__mro__ if base.__name__.startswith("_"))]
    members = {member for each in kinds for member in vars(each) if not member.startswith("_")}
    if name == "user_block":
        members -= {"set_msg_handler"}  # which only refuses
    explained = {member for member in members if explanation(getattr(kind, member))}
    words = set(re.findall(r"\w+", kind.__doc__))
    assert members - explained - words == set()

    words |= {*explained, *code_spans(BLOCKS_PAGE["Shared arguments and methods"]), "self"}
    assert set(parameters(kind.__init__)) - words - PLAIN_ARGUMENTS == set()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_explains_every_function(name):
    assert explanation(PUBLIC[name])


def test_the_page_has_every_public_name():
    assert sorted(FAMILY_OF) == BLOCKS
    table = rows(BLOCKS_PAGE["Other names"], "For")
    types, functions = ({name for row in table for name in code_spans(row[at])} for at in (1, 2))
    assert types == {*TYPES, "user_block"} - set(BLOCKS)
    assert functions == set(FUNCTIONS)


@pytest.fixture(scope="module")
def example_of(tmp_path_factory):
    """Makes a block from the least arguments that it needs."""
    folder = tmp_path_factory.mktemp("reference")
    np.zeros(64, np.complex64).tofile(folder / "in.cf32")
    observation = write_with_sink(folder, np.ones((64, 1, 2), complex))[0]
    spectra, voltages = gpudsp.stream_format("rf32", 8), gpudsp.stream_format("cs8", 1, 2)
    usual = {
        **dict.fromkeys(("rows", "cols"), 128),
        **dict.fromkeys(("factor", "row_factor", "col_factor", "k", "max_tones"), 2),
        **dict.fromkeys(("path", "prefix"), folder / "out"),
        "folder": folder / "written",
        "format": gpudsp.stream_format("cf32"),
        "channels": [gpudsp.channel(0, 1000)],
        "receivers": [gpudsp.receiver()],
        "paths": observation,
        "dms": [1],
        "offsets": (0, 0),
        "size": 4096,
    }
    special = {
        **{name: {"format": spectra} for name in ("kurtosis", "aligner", "channel_averager")},
        **{name: {"format": spectra} for name in ("requantiser", "filterbank_sink")},
        **{name: {"format": spectra} for name in ("cleaner", "dm_transform", "pulse_search")},
        "pulse_finder": {"format": gpudsp.stream_format("rf32")},
        "receiver_sink": {"format": spectra},
        "folder": {"format": spectra, "predictor": gpudsp.predictor.from_period(1)},
        "archive_sink": {"format": spectra},
        "lofar_sink": {"format": voltages},
        "lofar_source": {"path": observation},
        "iq_source": {"path": folder / "in.cf32"},
        "image_source": {"path": folder / "in.cf32", "cols": 8},
    }

    def make(name):
        needed = [key for key, default in parameters(PUBLIC[name].__init__).items() if not default]
        return PUBLIC[name](**{key: usual.get(key) for key in needed} | special.get(name, {}))

    return make


@pytest.mark.parametrize("name", BLOCKS)
def test_ports(name, example_of):
    block, text = example_of(name), family_text(name) + BLOCKS_PAGE[name]
    entries = dict(re.findall(r"(?m)^- \*\*(\w+):\*\* (.*(?:\n  .*)*)", text))
    for title, ports in (("Input", block.input_signature()), ("Output", block.output_signature())):
        assert (title in entries) == (ports.max_streams() > 0)
        assert ("port 1" in entries.get(title, "").lower()) == (ports.max_streams() == 2)
        assert ("optional" in entries.get(title, "")) == (ports.min_streams() < ports.max_streams())
    ports = [*pmt.to_python(block.message_ports_in()), *pmt.to_python(block.message_ports_out())]
    assert set(code_spans(entries.get("Messages", ""))) == set(ports) - {"system"}


def test_tags():
    sources = " ".join(path.read_text() for path in (ROOT / "lib").rglob("*") if path.is_file())
    written = set(re.findall(r'intern\("((?:gpudsp|sigmf|rx)_\w+)"\)', sources))
    table = rows(manual_pages.prose(ROOT / "docs" / "streams.md"), "Tag")
    assert {tag for tags, _ in table for tag in code_spans(tags)} == written
    entries = " ".join(family_text(name) + BLOCKS_PAGE[name] for name in BLOCKS)
    named = set(re.findall(r"`((?:gpudsp|sigmf)_(?!sink)\w+)`", entries))
    assert named == written - {"gpudsp_description", "rx_time", "rx_rate", "rx_freq"}


def synopses():
    index = rows(manual_pages.prose(ROOT / "docs" / "commands.md"), "Command")
    return [code_spans(row[0])[0].partition(" ")[::2] for row in index]


def usage_of(action):
    if action.option_strings:
        return f"{action.option_strings[0]} {action.metavar}"
    return action.metavar + "..." * (action.nargs in ("+", "*"))


def test_every_command_has_a_synopsis():
    assert sorted(command for command, _ in synopses()) == sorted(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_synopsis_has_all_that_is_required_and_nothing_unknown(command):
    shown = set(re.findall(r"-\S+ \S+|\S+", dict(synopses())[command]))
    actions = [each for each in COMMANDS[command]._actions if each.metavar or each.required]
    assert {usage_of(each) for each in actions if each.required} <= shown
    assert shown <= set(map(usage_of, actions))


@pytest.mark.parametrize("command", COMMANDS)
def test_help_documents_every_option_and_its_default(command):
    printed = COMMANDS[command].format_help()
    for action in COMMANDS[command]._actions:
        name = (action.option_strings or [action.metavar])[0]
        assert action.help, name
        assert name in printed
        assert all(str(choice) in printed for choice in action.choices or ()), name
        if action.default and action.nargs != 0:
            assert "default" in action.help, name


@pytest.mark.parametrize("page", manual_pages.PAGES, ids=lambda page: page.stem)
def test_the_options_that_a_page_names_exist(page):
    known = {flag for each in COMMANDS.values() for flag in each._option_string_actions}
    of_other_programs = {"--bind-to", "--mca", "--pty"}
    named = re.findall(r"--[a-z][a-z-]*", " ".join(code_spans(manual_pages.prose(page))))
    assert set(named) - known - of_other_programs == set()
