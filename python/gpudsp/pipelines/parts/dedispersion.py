# SPDX-License-Identifier: GPL-3.0-or-later
"""What the `dedisperse` pipeline does with one recording."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from gnuradio import gpudsp

from ...batch import resume
from ...batch.observations import Recording
from ...common.file_guards import require_other_than_inputs
from ...common.monitor import Monitor
from ...common.timing import nearest_sample, seconds_behind
from . import recording_input
from .filterbanks import (
    FilterbankChain,
    Stage,
    chosen_precision,
    require_fitting_fft,
    require_one_spectrum,
    samples_in_spectrum,
)
from .telescope_input import (
    TelescopeInput,
    TelescopeSettings,
    by_options,
    option_of,
    require_free,
)

# Those that decide the bytes of one DM's file, other than the FFT's sizes and the recording's own.
_RECORDED = (
    "channels decimate product start duration bits scaling scale_interval refdm align "
    "sum_channels average_channels kurtosis kurtosis_window kurtosis_sigma kurtosis_powers"
)
_FOR_VOLTAGES = "channels decimate product fft_size overlap taper precision kurtosis"


@dataclass(frozen=True, kw_only=True)
class Settings(TelescopeSettings):
    """The options of `gpudsp dedisperse`."""

    dms: Sequence[float]
    channels: int = 8
    decimate: int = 1
    product: str = "I"
    fft_size: int = 0  # chosen from the smearing
    overlap: int = -1  # the same
    taper: bool = True
    precision: str = "auto"
    kurtosis: bool = False  # each of the next three also turns it on
    kurtosis_window: int | None = None
    kurtosis_sigma: float | None = None
    kurtosis_powers: float | None = None
    align: bool = False
    sum_channels: bool = False
    average_channels: int = 1
    bits: int | None = None  # 8, or 32 for a sum
    scaling: str = "running"
    scale_interval: int = 0  # chosen from the channels
    refdm: bool = False
    output_format: str = "sigproc"


def recorded(settings: Settings) -> dict[str, Any]:
    """As a side file holds them: by their options."""
    values = by_options(settings, _RECORDED.split())
    if settings.precision != "auto":
        values["--precision"] = settings.precision
    return values | {"--no-taper": not settings.taper}


def output_names(recording: Recording, settings: Settings) -> list[str]:
    prefix, part = recording.prefix, recording.part
    return list(gpudsp.filterbank_names(prefix, settings.dms, part, settings.output_format))


class Dedispersion:
    """An opened input. Sizes and names follow from all of the DMs, whichever are made."""

    def __init__(self, recording: Recording, settings: Settings) -> None:
        self._recording, self._settings, self._dms = recording, settings, settings.dms
        self._outputs = output_names(recording, settings)
        self._input = TelescopeInput(recording, settings)
        self._source, self._is_live = self._input.source, self._input.is_live
        self.interrupted = False  # Ctrl-C has ended a capture
        self._sizes: dict[str, int] = {}
        if self._input.has_voltages():
            self._choose_sizes()
        else:
            self._require_alignment_alone()

    def unfinished(self, trials: Sequence[int]) -> list[int]:
        """Those of the trials that have no complete file, made as this run would make it."""
        common = {"settings": self._recorded(), **self._sizes}
        # Another task's file counts too, or this one would add files that do not match it.
        if not self._settings.overwrite:
            for path in filter(os.path.lexists, self._outputs):
                resume.require_made_as(path, common)
                break
        return [
            trial
            for trial in trials
            if not resume.is_finished(
                self._outputs[trial], {**common, "dm": self._dms[trial]}, self._settings.overwrite
            )
        ]

    def write(self, trials: Sequence[int], device: str, monitor: Monitor) -> tuple[list[str], int]:
        """Returns the files, and how many frames were lost."""
        settings = self._settings
        outputs = [self._outputs[trial] for trial in trials]
        require_other_than_inputs([*outputs, *(f"{path}.json" for path in outputs)])
        overwrite = settings.overwrite or settings.resume
        require_free(outputs, settings)
        chain = FilterbankChain(
            self._source,
            self._stages([self._dms[trial] for trial in trials], device),
            device=device,
            memory_limit=settings.gpu_memory,
            requantiser={
                "bits": settings.bits,
                "scaling": settings.scaling,
                "interval": settings.scale_interval,
            },
            sink={
                "prefix": self._recording.prefix,
                "overwrite": overwrite,
                "write_refdm": settings.refdm,
                "file_format": settings.output_format,
            },
        )
        if settings.align and self._source.samples() >= 0:
            self._require_longer_than_sweep(chain.stages[0])
        is_stretch = settings.has_span() and not self._is_live
        if self._sizes and is_stretch and not self._source.rate_changes():
            chain.source = self._source_with_margins(chain.stages[0])
        chain.sink.set_paths(outputs)
        chain.sink.set_settings(json.dumps(self._recorded()))
        chain.sink.await_summaries()
        self.interrupted = chain.run(monitor, self._is_live)

        flagger = chain.stages[1] if settings.kurtosis else None
        lost = chain.source.lost_frames()
        chain.sink.summarise(_summaries(len(trials), lost, flagger))
        remarks = self._input.remarks(lost)
        if flagger:
            remarks.append(f"kurtosis removed {100 * flagger.flagged_fraction():.3g}%")
        chain.conclude(monitor, self._input.seconds(), remarks)
        return outputs, lost

    def _source_with_margins(self, dedisperser: Any) -> Any:
        """A stretch's spectra are those of a whole run, so they need the samples around it."""
        settings, found = self._settings, self._source.description()
        each = samples_in_spectrum(self._source, settings.channels, settings.decimate)
        first = nearest_sample(settings.start, found.sample_rate) // each
        count = -1 if settings.duration is None else self._source.samples() // each
        dedisperser.prepare(found)
        start, length = dedisperser.keep_stretch(first, count)
        return recording_input.open_samples(self._recording.paths, settings, start, length)

    def _stages(self, dms: list[float], device: str) -> list[Stage]:
        settings = self._settings
        stages: list[Any] = []
        if self._sizes:
            is_rounded = (settings.bits or 8) <= 8
            stages.append(
                partial(
                    gpudsp.dedisperser,
                    dms=dms,
                    channels=settings.channels,
                    decimation=settings.decimate,
                    product=settings.product,
                    taper=settings.taper,
                    precision=chosen_precision(settings.precision, self._dms, is_rounded),
                    memory_limit=settings.gpu_memory,
                    **self._sizes,
                )
            )
        if settings.kurtosis:
            limits = {"window": settings.kurtosis_window, "sigma": settings.kurtosis_sigma}
            powers = settings.kurtosis_powers or 0
            stages.append(partial(gpudsp.kurtosis, powers_averaged=powers, **limits))
        if settings.align:
            stages.append(partial(gpudsp.aligner, dms=dms, sum_channels=settings.sum_channels))
        if settings.average_channels != 1:
            stages.append(partial(gpudsp.channel_averager, factor=settings.average_channels))
        return [partial(stage, device=device) for stage in stages]

    def _choose_sizes(self) -> None:
        settings, source = self._settings, self._source
        fft_size, overlap = gpudsp.dedisperser_sizes(
            source.output_format(),
            source.description(),
            self._dms,
            channels=settings.channels,
            decimation=settings.decimate,
            fft_size=settings.fft_size,
            overlap=settings.overlap,
        )
        self._sizes = {"fft_size": fft_size, "overlap": overlap}
        if settings.fft_size:
            require_fitting_fft(source, fft_size, overlap)
        require_one_spectrum(self._recording.name, source, settings.channels, settings.decimate)

    def _require_alignment_alone(self) -> None:
        settings = self._settings
        fault = f"{self._recording.name} holds detected spectra, not voltages"
        if not settings.align:
            raise RuntimeError(
                f"{fault}; add --align to remove the delays between its channels, which at --dm 0 "
                "leaves them as they are"
            )
        given = [n for n in _FOR_VOLTAGES.split() if getattr(settings, n) != getattr(Settings, n)]
        if given:
            raise ValueError(f"{fault}; leave out {' and '.join(map(_option, given))}")

    def _require_longer_than_sweep(self, first_stage: Any) -> None:
        """The aligner would find this out only at the end, and every DM's file would be lost."""
        found = self._source.description()
        seconds = self._source.samples() / found.sample_rate
        spectra = first_stage.prepare(found) if self._sizes else found
        lowest, top = min(spectra.frequencies) / 1e6, max(spectra.frequencies) / 1e6
        if spectra.aligned or lowest <= 0:
            return
        sweep = seconds_behind(top, lowest, dm=1)
        if sweep * max(self._dms) >= seconds:
            raise ValueError(
                f"{self._recording.name}: DM {max(self._dms):g} delays the lowest channel by "
                f"more than the {seconds:.4g} s that are read, so aligning leaves nothing; read "
                f"more, or keep --dm under {seconds / sweep:.6g}"
            )

    def _recorded(self) -> dict[str, Any]:
        return recorded(self._settings) | self._input.recorded()


def _option(name: str) -> str:
    return "--no-taper" if name == "taper" else option_of(name)


def _summaries(files: int, lost_frames: int, flagger: Any) -> list[str]:
    """Each file's holds nothing of the other DMs, so it is the same in any shard."""
    summaries: list[dict[str, Any]] = [
        {"lost_frames": lost_frames} if lost_frames else {} for _ in range(files)
    ]
    if flagger:
        fractions = flagger.flagged_fractions()
        channels = len(fractions) // files
        for i, summary in enumerate(summaries):
            own = fractions[i * channels : (i + 1) * channels]
            summary["kurtosis"] = {"removed": sum(own) / channels, "removed_by_channel": own}
    return [json.dumps(summary) for summary in summaries]
