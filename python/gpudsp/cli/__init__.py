# SPDX-License-Identifier: GPL-3.0-or-later
"""The `gpudsp` command. Each subcommand's `add_arguments` names a pipeline, or it has a `run`."""

import sys
from collections.abc import Sequence
from importlib import import_module

from gnuradio import gpudsp

from .console import say
from .parser import Parser
from .process import INTERRUPTED, interruptible, library_output_on_stderr

SUBCOMMANDS = (
    "dedisperse",
    "search",
    "fold",
    "join",
    "cdmt",
    "channelize",
    "receive",
    "offsets",
    "coregister",
    "interferogram",
    "tones",
    "simulate",
    "convert",
    "info",
    "plot",
    "bench",
    "doctor",
)

DONE = 0
FAILED = 1
USAGE = 2


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    words = sys.argv[1:] if argv is None else argv
    # A command starts sooner without the others' modules.
    named = [word for word in words[:1] if word in SUBCOMMANDS]
    try:
        args = make_parser(named or SUBCOMMANDS).parse_args(words)
    except SystemExit as parser_exit:
        return USAGE if parser_exit.code else DONE

    with library_output_on_stderr(), interruptible():
        try:
            args.run(args)
            sys.stdout.flush()
        except KeyboardInterrupt as interrupt:
            outcome = str(interrupt) or "unfinished files keep the ending .part"
            status, message = INTERRUPTED, f"interrupted; {outcome}"
        except MemoryError:
            status, message = FAILED, f"error: out of host memory; {args.smaller_job}"
        except (ValueError, RuntimeError, OSError) as error:
            status, message = USAGE if isinstance(error, ValueError) else FAILED, f"error: {error}"
        else:
            return DONE
    say(f"gpudsp {args.command}: {message}")
    return status


def make_parser(names: Sequence[str] = SUBCOMMANDS) -> Parser:
    parser = Parser(
        prog="gpudsp",
        description="Signal processing on the GPU, as GNU Radio flowgraphs.",
        epilog="Exit status: 0 done, 1 failed, 2 usage, 130 interrupted.",
    )
    parser.add_argument("--version", action="version", version=f"gpudsp {gpudsp.__version__}")
    parser.set_defaults(smaller_job="ask for fewer DMs or channels")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name in names:
        module = import_module("..doctor" if name == "doctor" else f".{name}", __name__)
        description = module.__doc__ or ""
        summary = description.partition("\n")[0]
        command = commands.add_parser(name, help=summary, description=description)
        command.set_defaults(run=getattr(module, "run", None))
        module.add_arguments(command)
    return parser
