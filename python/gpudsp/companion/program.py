# SPDX-License-Identifier: GPL-3.0-or-later
"""What generated Python calls while it runs. companion.h has the same for C++."""

import os
from collections.abc import Callable
from typing import Any

from gnuradio import gr

from ..gpudsp_python import _free_name


def change(setter: Callable[..., None], *values: Any) -> None:
    """Logs a refusal, because an exception in a slider's callback ends a Qt program."""
    try:
        setter(*values)
    except (ValueError, RuntimeError) as error:
        reason = str(error)
    except TypeError:
        reason = f"{setter.__name__} cannot take {', '.join(map(repr, values))}"
    else:
        return
    block = getattr(setter, "__self__")  # noqa: B009
    gr.logger(block.alias()).warn(f"a change was ignored: {reason}")


def free_name(kind: str, name: str | os.PathLike[str], overwrite: bool, part: int = -1) -> str:
    return str(_free_name(kind, name, overwrite, part))
