# SPDX-License-Identifier: GPL-3.0-or-later
"""Check the installation and the GPUs, and say how to mend what is wrong.

It ends with status 1 if it finds a problem, and with 0 if it finds only warnings.
"""

# This package must work where the rest cannot be imported, so it uses the standard library alone.

import os
import signal
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument(
        "--require-gpu", action="store_true", help="count it as a problem if no GPU works"
    )


def run(args: Namespace) -> None:
    from . import findings, gpus, memory, software
    from .build import Build

    build = Build.installed()
    found = software.examine(build)
    module_loads = not findings.problems(found)
    found += software.examine_paths(build)
    found += gpus.examine(build, module_loads, args.require_gpu)
    found += memory.examine(module_loads)
    print(findings.as_json(found) if args.json else findings.as_text(found), flush=True)
    if problems := findings.problems(found):
        raise RuntimeError(f"there is a problem with {', '.join(problems)}")


def main(argv: Sequence[str]) -> int:
    """For the launcher, which comes here without importing GNU Radio."""
    parser = ArgumentParser(prog="gpudsp doctor", description=__doc__)
    add_arguments(parser)
    # As an exception, so that the running probe is ended too.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        run(parser.parse_args(argv))
    except KeyboardInterrupt:
        os._exit(130)  # a normal exit would wait for the reader of what was printed
    except (RuntimeError, OSError) as error:
        print(f"gpudsp doctor: error: {error}", file=sys.stderr)
        return 1
    return 0
