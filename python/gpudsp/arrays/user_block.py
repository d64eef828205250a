# SPDX-License-Identifier: GPL-3.0-or-later
"""The base of users' own GPU blocks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import gr

from ..gpudsp_python import stream_format
from . import _native, formats  # type: ignore[attr-defined]
from .libraries import Shape

_NEVER_CALLED = ("start", "stop", "forecast", "general_work")


def _port(signature: Any) -> tuple[Any, str, Shape]:
    """Its format, and the type and shape of an item."""
    if isinstance(signature, stream_format):
        return signature, *formats.item_of(signature)
    kind = np.dtype(signature)
    if not kind.base.isnative:
        raise TypeError(f"a port holds {kind}; give a type in the machine's byte order")
    # No format has 32-bit integers, so they go as floats, as the sparse FFT's bins do.
    sized = "float32" if kind.base.name in ("int32", "uint32") else kind.base.name
    return formats.format_of(sized, kind.shape), kind.base.name, kind.shape


def _for_companion(dtype: str, item: Shape) -> Any:
    """It knows only flat vectors, and no doubles."""
    if dtype in ("float64", "complex128"):
        dtype, item = "uint8", (*item, np.dtype(dtype).itemsize)
    return np.dtype((dtype, (math.prod(item),)))


class user_block(gr.gateway.gateway_block):  # type: ignore[misc]
    """A block whose work() gets its items where they lie: on a GPU as DLPack arrays, else NumPy's.

    in_sig, out_sig: for each port a NumPy type, (type, shape) or gpudsp.stream_format.
    decimation: input items for each output item.
    batch: if not 0, the input items in each call but a segment's last, which may have fewer.
    device: auto, cpu, cuda or cuda:N.

    A shape is [channel], [channel, polarisation] or [DM, product, channel], and must agree with
    the tags. out_sig may be None. Inputs are read in step, and the first one's tags pass. Items
    that are too few for a last `decimation` before an end or a gap are left out, with a warning.
    """

    def __init__(
        self,
        name: str,
        in_sig: Sequence[Any],
        out_sig: Sequence[Any] | None,
        decimation: int = 1,
        batch: int = 0,
        device: str = "auto",
    ) -> None:
        # The base's constructor would make a stock block. Companion only wants to see the base.
        for method in _NEVER_CALLED:
            if getattr(type(self), method) is not getattr(user_block, method):
                raise TypeError(
                    f"a user_block's {method}() is never called; use begin() and work()"
                )
        self.__inputs = [_port(each) for each in in_sig or ()]
        self.__outputs = [_port(each) for each in out_sig or ()]
        self.__host = _native.UserBlock(
            self, name, self.__inputs, self.__outputs, decimation, batch, device
        )
        self.gateway = self.__host.block()

    def __getattr__(self, name: str) -> Any:
        if "gateway" not in vars(self):
            raise AttributeError(f"there is no {name}; call gpudsp.user_block.__init__() first")
        return getattr(self.gateway, name)

    def begin(self, description: Any, outputs: list[Any]) -> None:
        """A segment begins, so described. It may change the description of each output."""

    def work(self, input_items: list[Any], output_items: list[Any]) -> Any:
        """Fills all of each output. The arrays hold the stream's items only until it returns."""
        raise NotImplementedError(f"{type(self).__name__} has no work()")

    def output_format(self, port: int = 0) -> Any:
        """The format to give the next block."""
        return self.__outputs[port][0]

    def in_sig(self) -> list[Any]:
        return [_for_companion(dtype, item) for _, dtype, item in self.__inputs]

    def out_sig(self) -> list[Any]:
        return [_for_companion(dtype, item) for _, dtype, item in self.__outputs]

    def set_msg_handler(self, which_port: Any, handler_function: Any) -> None:
        raise NotImplementedError("a user_block takes no messages; set its attributes instead")

    def _begin(self, description: Any, outputs: list[Any]) -> list[Any]:
        self.begin(description, outputs)
        return outputs

    def _work(self, inputs: list[Any], outputs: list[Any]) -> None:
        made = self.work(inputs[:], outputs[:])
        whole = len((outputs or inputs)[0])
        if made is not None and not (isinstance(made, int | np.integer) and made == whole):
            raise ValueError(
                f"work() returned {made!r:.60}; it must fill all {whole} items of output_items in "
                "place, and return that number or nothing"
            )
