# SPDX-License-Identifier: GPL-3.0-or-later
"""Describe a recording: DADA, GUPPI, VDIF, LOFAR, filterbank, WAV, SigMF, or an image."""

import json
from argparse import Namespace
from typing import Any

from ..pipelines import info
from ..text.printable import printable
from .console import say
from .parser import Parser


def add_arguments(parser: Parser) -> None:
    parser.add("file FILE", str, "of SigMF, either file or the stem")
    parser.add(
        "--dataset PATH",
        str,
        "an image in an HDF5 file, by the end of its path (default: the first)",
        default="",
    )
    parser.add(
        "--json", bool, "print JSON, with every channel's frequency, in Hz, seconds and degrees"
    )


def run(args: Namespace) -> None:
    facts = info.facts(args.file, args.dataset)
    if args.json:
        print(_as_json(facts))
    else:
        for label, text in _image_lines(facts) if "rows" in facts else _lines(facts).items():
            if text:
                print(f"{label:<14} {printable(text)}")
    for warning in facts["warnings"]:
        say(f"gpudsp info: warning: {warning}")


def _as_json(facts: dict[str, Any]) -> str:
    """With U+FFFD for those bytes of a file's name that are not text, which JSON cannot hold."""
    encoded = json.dumps(facts, ensure_ascii=False).encode(errors="surrogateescape")
    return json.dumps(json.loads(encoded.decode(errors="replace")), indent=2)


def _image_lines(facts: dict[str, Any]) -> list[tuple[str, str | None]]:
    others = [image for image in facts["datasets"] if image["dataset"] != facts["dataset"]]
    return [
        ("file", f"{facts['path']} ({facts['kind']})"),
        ("dataset", facts["dataset"]),
        ("shape", "{rows} rows of {cols} pixels".format(**facts)),
        ("values", "{bits} bits, read as {sample_type}".format(**facts)),
        *[("also holds", "{dataset}: {rows} x {cols}".format(**image)) for image in others],
    ]


def _lines(facts: dict[str, Any]) -> dict[str, str | None]:
    def known(key: str, template: str) -> str | None:
        return None if facts[key] is None else template.format(**facts)

    return {
        "file": f"{facts['path']} ({facts['kind']})",
        "source": facts["source_name"],
        "position": _position(facts["right_ascension"], facts["declination"]),
        "telescope": facts["telescope"],
        "start": known("start_mjd", "{start_utc} (MJD {start_mjd:.11f})"),
        "duration": known("duration", "{duration:.9g} s"),
        "samples": str(facts["samples"]),
        "sample rate": known("sample_rate", "{sample_rate:.12g} Hz") or "unknown",
        "later rates": ", ".join(
            f"{rate:.12g} Hz" for rate in dict.fromkeys(rate for _, rate in facts["rate_changes"])
        ),
        "product": facts["product"],
        "values": f"{facts['bits']} bits, read as {facts['sample_type']}",
        "polarisations": str(facts["polarisations"]),
        "feeds": facts["feeds"],
        "channels": str(facts["channels"]),
        "order": facts["order"] if min(facts["channels"], facts["polarisations"]) > 1 else None,
        "channel width": known("channel_width", "{channel_width:.12g} Hz"),
        "frequencies": _band(facts["frequencies"]),
        "0 Hz at": _zero(facts["frequency_at_0_hz"], facts["center_frequency"]),
        "sideband": facts["sideband"] if facts["product"] == "voltages" else None,
        "DM": ", ".join(f"{dm:g} pc/cm^3" for dm in facts["dms"]),
    }


def _band(frequencies: list[float], meaning: str = "centre") -> str | None:
    if not frequencies:
        return None
    if min(frequencies) == max(frequencies):
        return f"{frequencies[0] / 1e6:.12g} MHz ({meaning})"
    return f"{frequencies[0] / 1e6:.12g} to {frequencies[-1] / 1e6:.12g} MHz (channel centres)"


def _zero(frequency: float | None, middle: float | None) -> str | None:
    return None if frequency in (None, middle) else _band([frequency or 0], "as --center has it")


def _position(right_ascension: float | None, declination: float | None) -> str | None:
    if right_ascension is None or declination is None:
        return None
    sign = "-" if declination < 0 else "+"
    return f"{_sexagesimal(right_ascension / 15)} {sign}{_sexagesimal(abs(declination))} (J2000)"


def _sexagesimal(value: float) -> str:
    minutes, milliseconds = divmod(round(value * 3_600_000), 60_000)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{milliseconds / 1000:06.3f}"
