# SPDX-License-Identifier: GPL-3.0-or-later
"""The options that name an input, which several commands share."""

import os

from ..text.hertz import parse_hertz
from . import options
from .parser import Group, Parser
from .values import (
    image_shape,
    non_negative,
    number,
    per_axis,
    positive,
    positive_hertz,
    whole_number,
)


def add_span(add: Group, of_radio: bool = False) -> None:
    add("--start S", non_negative, "seconds to skip")
    add("--duration S", positive, "seconds to read (default: all)")
    if of_radio:
        add("--gain DB", number, "of a radio (default: automatic)")


def add_recording(parser: Parser) -> None:
    add = parser.group("what the input does not say, or says wrongly")
    add("--rate HZ", positive_hertz, "samples a second in each channel")
    frequency = add.one_of()
    frequency(
        "--center HZ",
        positive_hertz,
        "the sky frequency at the samples' 0 Hz: the band's middle, which for real samples "
        "is a quarter of the rate higher (lower, in a lower sideband)",
    )
    frequency(
        "--frequencies HZ,HZ,...",
        lambda text: [positive_hertz(each) for each in text.split(",")],
        "the same for each channel, where they do not touch",
    )
    add(
        "--start-time TIME",
        str,
        "of the recording's first sample: UTC like 2020-01-01T00:16:40.5, or an MJD",
    )
    add(
        "--sideband SIDE",
        _sidebands,
        "upper, or lower if sky frequency falls as baseband frequency rises; for VDIF also "
        "upper,lower,... with one for each thread or channel (default: the file's)",
    )
    add(
        "--polarisations",
        (1, 2),
        "2 pairs the threads or channels of VDIF or SigMF; either settles GUPPI's NPOL 2",
    )
    add("--format TYPE", str, "of raw samples: cu8, cs8, cs16, cf32, rs16, rf32 and so on")
    add(
        "--order",
        str.upper,
        "of DADA or paired VDIF: TFP if the polarisations of a channel are neighbours, TPF if "
        "each has all of its channels together",
        choices=("TFP", "TPF"),
    )
    add(
        "--feeds",
        ("linear", "circular"),
        "circular if the polarisations are L and R (default: the file's, else linear)",
    )
    add("--telescope NAME", _text, "a name or code, such as Parkes or PKS")
    add("--source NAME", _text, "what was observed")
    add(
        "--position RA,DEC",
        _text,
        "J2000, like 05:34:31.97,+22:00:52.1 or in degrees like 83.6332,22.0145",
    )


def add_radio(parser: Parser) -> None:
    options.add_overwrite(parser)
    options.add_device(parser)
    parser.add(
        "input INPUT",
        str,
        "raw IQ, WAV, SigMF, sdriq or File Meta; - is standard input, and "
        "soapy:driver=rtlsdr a radio",
    )
    add = parser.group("the input")
    add(
        "--format TYPE",
        str,
        "of raw samples: cu8, cs8, cs16, cf32, rs16, rf32 and so on (default: the file's)",
    )
    add("--rate HZ", positive_hertz, "samples a second (default: the file's)")
    add("--center HZ", parse_hertz, "the frequency at the input's 0 Hz (default: the file's)")
    add(
        "--input-channel N",
        whole_number(0),
        "which one to read, from 0, of a recording that has several",
    )
    add_span(add, of_radio=True)


def add_images(parser: Parser, secondary: str, several: bool = False) -> None:
    add = parser.add
    add(
        "reference REFERENCE",
        str,
        "a complex image: GeoTIFF, NITF, VRT, HDF5, ENVI, ISCE, ROI_PAC, GAMMA or raw",
    )
    add("secondary SECONDARY", str, secondary, nargs="+" if several else None)
    add("--plot PICTURE.png", str, "also draw the result; or .pdf, .svg, .jpg")
    options.add_overwrite(parser)
    options.add_device(parser)
    parser.set_defaults(smaller_job="cut the scene into narrower ones")

    add = parser.group("the images")
    add("--shape ROWS,COLS", image_shape, "of raw images, where neither has a header")
    add("--secondary-shape ROWS,COLS", image_shape, "of a raw secondary, where it differs")
    add(
        "--window-of ROW,COL,ROWS,COLS",
        _image_window,
        "take only this part of the reference, counted from 0; results count from its corner",
    )
    add(
        "--dataset PATH",
        str,
        "the image in each HDF5 file, by the end of its path, like frequencyA/HH",
    )
    add("--secondary-dataset PATH", str, "the secondary's, where it differs (default: --dataset)")


def add_registration(parser: Parser) -> None:
    add = parser.group("co-registration; PIXELS is one number, or AZIMUTH,RANGE")
    add(
        "--window PIXELS",
        per_axis(8, 1024),
        "the size of a window; raise it for a low coherence (default: 64, or 32 under 160 pixels)",
    )
    add(
        "--search PIXELS",
        per_axis(1, 1024),
        "how far a window may lie from the coarse offset (default: 16, plus a 1024th of the image)",
    )
    add(
        "--step PIXELS",
        per_axis(1, 1 << 24),
        "between windows; lower it for small areas that move "
        "(default: half a window, or a 96th of the image)",
    )
    add(
        "--fit",
        ("auto", "polynomial", "smooth"),
        "smooth is for ground that moves, and auto takes it where it is better",
    )
    add(
        "--burst-rows ROWS",
        whole_number(0),
        "of each burst in a TOPS secondary, if no blank rows part them",
    )


def _image_window(text: str) -> tuple[int, ...]:
    parts = text.split(",")
    if len(parts) != 4:
        raise ValueError(f"'{text}' is not ROW,COL,ROWS,COLS, like 0,1000,1500,2000")
    return tuple(whole_number(least)(part) for least, part in zip((0, 0, 1, 1), parts, strict=True))


def _sidebands(text: str) -> str:
    sides = [each.strip().lower() for each in text.split(",")]
    if sides != ["auto"] and not set(sides) <= {"upper", "lower"}:
        raise ValueError(f"{text!r} is not upper, lower, auto or a list like upper,lower")
    return ",".join(sides)


def _text(text: str) -> str:
    return os.fsencode(text).decode(errors="replace")
