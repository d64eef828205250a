# SPDX-License-Identifier: GPL-3.0-or-later
"""Time the engines, each against a baseline measured in the same run.

CASE/ stands for a case's neighbours: the same job at other sizes. Those of dedisperse, channelize,
deramp-tiles, fft, upsample and offsets can also be named singly, as in dedisperse/dms=1000.
"""

import json
from argparse import Namespace
from typing import Any

from .. import bench
from . import options
from .parser import Parser


def add_arguments(parser: Parser) -> None:
    cases = f"{', '.join(bench.case_names())} (default: all but {', '.join(bench.ONLY_WHEN_NAMED)})"
    parser.add("cases CASE", str, cases, nargs="*")
    parser.add("--json", bool, "print every figure as JSON")
    options.add_device(parser)
    parser.set_defaults(device="auto")


def run(args: Namespace) -> None:
    known = bench.case_names()
    for case in args.cases:
        if not bench.cases_named(case):
            raise ValueError(f"case '{case}' is unknown; use {', '.join(known)}")
    names = args.cases or [case for case in known if case not in bench.ONLY_WHEN_NAMED]
    cases = [case for name in names for case in bench.cases_named(name)]
    results = {case: bench.run(case, args.device) for case in dict.fromkeys(cases)}
    print(json.dumps(results, indent=2) if args.json else _table(results))


def _table(results: dict[str, dict[str, Any]]) -> str:
    row = f"{{:<{max(map(len, ['case', *results]))}}}{{:>10}}{{:>10}}{{:>8}}  {{}}".format
    lines = [row("case", "rate", "baseline", "ratio", "unit")]
    for case, result in results.items():
        rate, baseline = result["rate"], result["baseline"]
        ratio = f"{rate / baseline:.2f}"
        lines.append(row(case, _prefixed(rate), _prefixed(baseline), ratio, result["unit"]))
        if "summary" in result:
            lines.append(f"  {result['summary']}")
    return "\n".join(lines)


def _prefixed(value: float) -> str:
    for prefix, scale in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= scale:
            return f"{value / scale:.4g} {prefix}"
    return f"{value:.4g}"
