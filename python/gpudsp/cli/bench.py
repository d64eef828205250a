# SPDX-License-Identifier: GPL-3.0-or-later
"""Time the engines, each against a baseline measured in the same run."""

from argparse import ArgumentParser, Namespace
from typing import Any

from gnuradio import gpudsp

from . import options


def add_arguments(parser: ArgumentParser) -> None:
    cases = ", ".join(gpudsp.gpudsp_python._bench_cases())
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{cases} (default: all)")
    parser.add_argument("--json", action="store_true", help="print every figure as JSON")
    options.add_device(parser)


def run(args: Namespace) -> None:
    import json

    known = gpudsp.gpudsp_python._bench_cases()
    for case in args.cases:
        if case not in known:
            raise ValueError(f"case '{case}' is unknown; use {', '.join(known)}")
    results = {
        case: json.loads(gpudsp.gpudsp_python._run_bench(case, args.device))
        for case in dict.fromkeys(args.cases or known)
    }
    print(json.dumps(results, indent=2) if args.json else _table(results))


def _table(results: dict[str, dict[str, Any]]) -> str:
    row = "{:<14}{:>10}{:>10}{:>7}  {}".format
    lines = [row("case", "rate", "baseline", "ratio", "unit")]
    for case, result in results.items():
        rate, baseline = result["rate"], result["baseline"]
        ratio = f"{rate / baseline:.2f}"
        lines.append(row(case, _prefixed(rate), _prefixed(baseline), ratio, result["unit"]))
    return "\n".join(lines)


def _prefixed(value: float) -> str:
    for prefix, scale in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= scale:
            return f"{value / scale:.4g} {prefix}"
    return f"{value:.4g}"
