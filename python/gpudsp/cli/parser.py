# SPDX-License-Identifier: GPL-3.0-or-later
"""The argument parser, in which an option is declared as its usage, its kind and its help."""

import re
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from dataclasses import MISSING, fields
from functools import partial
from typing import Any, NoReturn

from .console import run_pipeline


def _parsed(kind: Callable[[str], Any], text: str) -> Any:
    """argparse would put words of its own in place of a ValueError's."""
    try:
        return kind(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


class Group:
    def __init__(self, container: Any) -> None:
        self._container = container

    def __call__(
        self, usage: str, kind: Callable[[str], Any] | tuple[Any, ...], help: str, **more: Any
    ) -> None:
        """`usage` is like "--bins N". `kind` parses the value, lists the choices, or is bool."""
        names = usage.split()
        if names[1:]:
            more["metavar"] = names.pop()
        if kind is bool:
            more.setdefault("action", "store_true")
        elif isinstance(kind, tuple):
            more = {"choices": kind, "type": type(kind[0])} | more
        else:
            more["type"] = partial(_parsed, kind)
        self._container.add_argument(*names, help=help, **more)

    def output(self, metavar: str, help: str) -> None:
        self(f"-o --output {metavar}", str, help, required=True)

    def one_of(self) -> "Group":
        return Group(self._container.add_mutually_exclusive_group())


class Parser(ArgumentParser):
    """Reports a fault in one line, and takes `-5,1,10` and `-490k:10k` for values."""

    def __init__(self, **keywords: Any) -> None:
        super().__init__(allow_abbrev=False, **keywords)
        self._negative_number_matcher = re.compile(r"-(\.?\d|inf|nan)")
        self.add = Group(self)

    def group(self, title: str) -> Group:
        return Group(self.add_argument_group(title))

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")

    def runs(self, pipeline: Any, then: Callable[[Any], None] = lambda _result: None) -> None:
        """The options' destinations are the fields of its Settings, which give the defaults."""
        self.set_defaults(run=lambda args: then(run_pipeline(pipeline, args)))
        for field in fields(pipeline.Settings):
            if field.default is not MISSING:
                self.set_defaults(**{field.name: [] if field.default == () else field.default})
        for action in self._actions:
            if action.default and action.nargs != 0 and "default" not in str(action.help):
                action.help = f"{action.help} (default: %(default)s)"
