# SPDX-License-Identifier: GPL-3.0-or-later
"""The flowgraph from a recording to filterbanks, which `dedisperse` and `cdmt` share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from gnuradio import gpudsp

from ...common.monitor import Monitor, first_and_others
from ...gpudsp_python import _fewest_dms_for_half
from .flowgraph import run_chain

# Makes a block, given the format of its input.
Stage = Callable[[Any], Any]
_ALWAYS_FITS = 1 << 25


class FilterbankChain:
    """A source, the stages that make its spectra, a requantiser and a sink."""

    def __init__(
        self,
        source: Any,
        stages: Sequence[Stage],
        *,
        device: str,
        memory_limit: int,
        requantiser: Mapping[str, Any],
        sink: Mapping[str, Any],
    ) -> None:
        """Each mapping holds one block's own keyword arguments."""
        self.source = source
        self.stages: list[Any] = []
        layout = source.output_format()
        for make in stages:
            self.stages.append(make(layout))
            layout = self.stages[-1].output_format()
        share = gpudsp.gpudsp_python._requantiser_share(memory_limit)
        self._scaled = gpudsp.requantiser(layout, memory_limit=share, device=device, **requantiser)
        self.sink = gpudsp.filterbank_sink(self._scaled.output_format(), **sink)

    def run(self, monitor: Monitor, live: bool = False) -> bool:
        """Returns whether an interrupt ended a `live` capture."""
        # Only now, so that a bad prefix was refused without a wait.
        description = self.source.description()
        for stage in self.stages:
            description = stage.prepare(description)
        self.sink.prepare(description)
        return run_chain([self.source, *self.stages, self._scaled, self.sink], monitor, live=live)

    def conclude(self, monitor: Monitor, seconds: float, remarks: Sequence[str] = ()) -> None:
        outcome = f"wrote {first_and_others(self.sink.paths())}"
        outcome += f" ({', '.join(remarks)})" if remarks else ""
        monitor.conclude(outcome, seconds, self.stages[0].device_name())


def samples_in_spectrum(source: Any, channels: int, decimation: int) -> int:
    return channels * decimation * (1 if source.output_format().is_complex else 2)


def require_fitting_fft(source: Any, fft_size: int, overlap: int) -> None:
    """Such an FFT would fill the memory with zeros, and take minutes over them."""
    if fft_size > max(_ALWAYS_FITS, 4 * source.samples(), 16 * overlap):
        raise ValueError(
            f"an FFT of {fft_size} samples is far longer than the {source.samples()} that are "
            "read; give a smaller FFT size, or none"
        )


def chosen_precision(asked: str, all_dms: Sequence[float], is_rounded: bool) -> str:
    """A dedisperser would choose only when it starts, and by its own share of the DMs."""
    if asked != "auto":
        return asked
    return "half" if is_rounded and len(all_dms) >= _fewest_dms_for_half else "single"


def require_one_spectrum(path: str, source: Any, channels: int, decimation: int) -> None:
    real = not source.output_format().is_complex
    needed = samples_in_spectrum(source, channels, decimation)
    if 0 <= source.samples() < needed:
        raise ValueError(
            f"{path}: {source.samples()} samples are too few for one spectrum, which takes "
            f"{needed} ({'2 x ' * real}{channels} channels x decimation {decimation}); "
            "read more, or decimate less"
        )
