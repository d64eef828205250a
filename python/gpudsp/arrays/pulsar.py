# SPDX-License-Identifier: GPL-3.0-or-later
"""Dedispersion, and the engines that follow it."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from . import _native, formats  # type: ignore[attr-defined]
from .libraries import Shape
from .stream import Port, Series


def _spectra_port(format: Any, only_channels: bool = False) -> Port:
    dtype, item = formats.item_of(format)
    if format.bits >= 8:
        item = (format.trials, format.polarisations, format.channels)[2 * only_channels :]
    return Port(dtype, item)


@dataclass(eq=False)
class Dedisperser(Series):
    """Coherent dedispersion, from [time, subband, polarisation] to [time, DM, product, channel].

    Its arguments are those of gpudsp.dedisperser. It needs the rate and the frequency, in Hz.
    Its marks are Flagged.
    """

    dms: Sequence[float]
    _: KW_ONLY
    sample_rate: float = 0
    center_freq: float = 0
    channels: int = 8
    decimation: int = 1
    product: str = "I"
    fft_size: int = 0
    overlap: int = -1
    taper: bool = True
    sideband: str = "auto"
    normalise_ffts: int = 0
    memory_limit: int = 0
    rm: float = 0
    precision: str = "auto"

    _engine_name = "dedisperser"
    _ranks = _complex_ranks = (0, 2)
    _shape_help = "[time] or [time, subband, polarisation]"

    def _settings(self, dtype: str, unit: Shape) -> dict[str, Any]:
        if self.sideband not in ("auto", "upper", "lower"):
            raise ValueError(f"sideband '{self.sideband}' is unknown; use auto, upper or lower")
        if self.center_freq < 0:
            raise ValueError(f"center_freq is {self.center_freq}; give the sky frequency in Hz")
        return super()._settings(dtype, unit)

    def _state(self, description: Any) -> None:
        if not self._format.is_complex and not description.channel_width > 0:
            description.channel_width = description.sample_rate / 2
        if self.center_freq > 0:
            _native.centre_band(description, self._format.channels, self.center_freq)
        if self.sideband != "auto":
            description.lower_sideband = self.sideband == "lower"

    def _ports_for(self, unit: Shape) -> list[Port]:
        return [_spectra_port(self._engine.output_formats()[0])]


class _OfSpectra(Series):
    _ranks = (1, 3)
    _shape_help = "[time, channel] or [time, DM, product, channel]"

    def _ports_for(self, unit: Shape) -> list[Port]:
        only_channels = self.format is None and len(unit) == 1
        return [_spectra_port(self._engine.output_formats()[0], only_channels)]


@dataclass(eq=False)
class Aligner(_OfSpectra):
    """Takes out the delays between the channels of spectra, into [time, DM, product, channel].

    Its arguments are those of gpudsp.aligner. It needs a description. Its marks are TrialEnd.
    """

    dms: Sequence[float] = ()
    _: KW_ONLY
    sum_channels: bool = False

    _engine_name = "aligner"

    def _state(self, description: Any) -> None:
        if not (description.sample_rate and description.frequencies):
            raise ValueError(
                "aligning needs the rate and each channel's frequency; give a description, such "
                "as a Dedisperser's output_description()"
            )

    def _ports_for(self, unit: Shape) -> list[Port]:
        return [_spectra_port(self._engine.output_formats()[0])]


@dataclass(eq=False)
class ChannelAverager(_OfSpectra):
    """Averages each run of `factor` neighbouring channels, along the last axis, into one."""

    factor: int

    _engine_name = "channel_averager"


@dataclass(kw_only=True, eq=False)
class Kurtosis(_OfSpectra):
    """Replaces interference in spectra. Its arguments are those of gpudsp.kurtosis."""

    window: int = 512
    sigma: float = 4
    powers_averaged: float = 0

    _engine_name = "kurtosis"

    def flagged_fractions(self) -> Any:
        """The share of the last whole stream that was replaced, as NumPy's [DM, channel]."""
        return self._made_engine().flagged_fractions().reshape(-1, self._format.channels)


@dataclass(eq=False)
class Requantiser(_OfSpectra):
    """Scales float spectra to levels. Those of under 8 bits are packed, as uint8 [item, byte].

    Its arguments are those of gpudsp.requantiser. Its marks are Scales and Clipped.
    """

    bits: int = 8
    _: KW_ONLY
    scaling: str = "running"
    interval: int = 0
    memory_limit: int = 0

    _engine_name = "requantiser"
