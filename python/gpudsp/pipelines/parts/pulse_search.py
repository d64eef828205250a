# SPDX-License-Identifier: GPL-3.0-or-later
"""What the `search` pipeline does with one recording."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gnuradio import gpudsp, gr

from ...batch import resume
from ...batch.observations import Recording
from ...common.file_guards import require_creatable
from ...common.monitor import Monitor, Progress, first_and_others
from ...common.settings import FilePaths
from ...common.timing import nearest_sample, seconds_behind
from . import recording_input
from .candidate_table import GrowingTable, Pulse
from .filterbanks import chosen_precision, require_one_spectrum
from .flowgraph import run_flowgraph
from .search_resolution import choose_resolution
from .soapy_input import refuse_options
from .telescope_input import TelescopeInput, TelescopeSettings, by_options, require_free

if TYPE_CHECKING:
    from ...text.mask_file import Mask

ENDINGS = (".csv", ".cand", ".html")
_RECORDED = (
    "dm threshold max_width max_loss dm_step channels decimate precision cutouts dump_voltages "
    "dump_threshold max_dumps"
)
_SHOWN_ON_PAGE = 30
_FOR_VOLTAGES = ("channels", "decimate", "precision", "dump_voltages")


@dataclass(frozen=True, kw_only=True)
class Settings(TelescopeSettings):
    """The options of `gpudsp search`."""

    dm: tuple[float, float]
    threshold: float = 7.0
    max_width: float = 0.25
    max_loss: float = 0.1
    dm_step: float = 0.0  # planned from max_loss
    mask: FilePaths = ()  # each a file, or a list as text
    clean: bool = True
    channels: int = 0  # chosen from the band and the DMs
    decimate: int = 0  # the same
    precision: str = "auto"
    cutouts: bool = False
    dump_voltages: bool = False
    dump_threshold: float = 10.0
    max_dumps: int = 20


class Outcome(NamedTuple):
    paths: list[str]
    candidates: int
    interrupted: bool


def recorded(settings: Settings, masks: Sequence["Mask"]) -> dict[str, Any]:
    """A mask counts by what it lists, since its file may be edited."""
    listed = [list(span) for mask in masks for span in (*mask.channels, *mask.bands)]
    values = by_options(settings, _RECORDED.split())
    return values | {"--no-clean": not settings.clean, "--mask": listed}


class PulseSearch:
    """An opened input, whose files start with `prefix`."""

    def __init__(
        self, recording: Recording, prefix: str, settings: Settings, masks: Sequence["Mask"]
    ) -> None:
        self._recording, self._prefix = recording, prefix
        self._settings, self._masks = settings, masks
        self._input = TelescopeInput(recording, settings, takes_intensity=True)
        self._source = self._input.source
        if not self._input.has_voltages():
            cause = f"{recording.name} holds detected spectra, not voltages"
            refuse_options(settings, _FOR_VOLTAGES, cause)
        rate = self._source.description().sample_rate
        self._start = nearest_sample(settings.start, rate) / rate
        self._outputs = [prefix + ending for ending in ENDINGS]
        self._side_file = f"{prefix}.csv.json"
        self._strongest: Pulse | None = None

    def is_finished(self) -> bool:
        """A table that was made in another way is an error, unless it may be overwritten."""
        expected = {"settings": self._recorded()}
        return (
            resume.is_made_as(self._outputs[0], expected, self._settings.overwrite)
            and all(map(os.path.lexists, self._outputs + self._folders()))
            and not any(os.path.lexists(f"{path}.part") for path in self._outputs)
        )

    def run(self, device: str, monitor: Monitor) -> Outcome:
        settings, source = self._settings, self._source
        overwrite = settings.overwrite or settings.resume
        require_free([*self._outputs, self._side_file, *self._folders()], settings)
        require_creatable([*self._outputs, self._side_file], overwrite)
        sink = gpudsp.candidates_sink(self._prefix, settings.cutouts, overwrite)
        dumper = self._dumper(overwrite, monitor) if settings.dump_voltages else None

        stages, spectra, taken = self._make_spectra(device)
        layout = [source, *stages][-1].output_format()
        masked = self._masked(spectra, monitor)
        search = gpudsp.pulse_search(
            layout,
            *settings.dm,
            threshold=settings.threshold,
            max_width=settings.max_width,
            max_loss=settings.max_loss,
            dm_step=settings.dm_step,
            clean=settings.clean,
            mask=masked,
            cutouts=-1 if settings.cutouts else _SHOWN_ON_PAGE,
            memory_limit=settings.gpu_memory and settings.gpu_memory - taken,
            device=device,
        )
        search.prepare(spectra)
        self._warn_of_long_sweep(spectra, monitor)
        plan = self._plan_in_words(search, spectra, masked)
        spectra.origin = "the radio" if self._input.is_live else self._recording.name
        sink._await_summary(self._summary(0, plan), spectra)

        flowgraph, blocks = gr.top_block(), [source, *stages, search, sink]
        flowgraph.connect(*blocks)
        if dumper:
            dumper.begin(spectra)
        if dumper and self._input.is_live:
            latency = search.latency() + 2 * stages[0].fft_size() / source.description().sample_rate
            ring = dumper.make_ring(settings.dm[1], settings.max_width, latency, source.samples())
            flowgraph.connect(source, ring)
            blocks.insert(1, ring)

        table = GrowingTable(f"{self._outputs[0]}.part")

        def follow(progress: Progress) -> None:
            self._take(table.rows_up_to(sink.candidates()), dumper)
            monitor.progress(progress)

        interrupted = run_flowgraph(
            flowgraph, blocks, Monitor(follow, monitor.log), live=self._input.is_live
        )
        self._take(table.rows_up_to(sink.candidates()), dumper)
        paths = sink.paths() + (dumper.complete() if dumper else [])
        self._conclude(search, sink, plan, paths, monitor)
        return Outcome(paths, sink.candidates(), interrupted)

    def _folders(self) -> list[str]:
        wanted = {"cutouts": self._settings.cutouts, "voltages": self._settings.dump_voltages}
        return [f"{self._prefix}_{name}" for name, is_wanted in wanted.items() if is_wanted]

    def _make_spectra(self, device: str) -> tuple[list[Any], Any, int]:
        """The blocks before the search, what reaches it, and the memory that they may take."""
        source = self._source
        if not self._input.has_voltages():
            return [], source.description(), 0
        channels, decimation, dms, memory = choose_resolution(source, self._settings)
        require_one_spectrum(self._recording.name, source, channels, decimation)
        layout, limit = source.output_format(), self._settings.gpu_memory
        precision = chosen_precision(self._settings.precision, dms, is_rounded=True)

        def prepared(memory_limit: int) -> tuple[list[Any], Any, int]:
            sizes = {"channels": channels, "decimation": decimation, "memory_limit": memory_limit}
            dedisperser = gpudsp.dedisperser(
                layout, dms, device=device, precision=precision, **sizes
            )
            return [dedisperser], dedisperser.prepare(source.description()), memory_limit

        # Where no limit is given, its FFTs may need more than their share.
        try:
            return prepared(memory)
        except (ValueError, RuntimeError):
            if limit:
                raise
        return prepared(0)

    def _masked(self, spectra: Any, monitor: Monitor) -> list[int]:
        if not self._masks:
            return []
        from .channel_mask import masked_channels

        found = self._source.description()
        offset = recording_input.middle_offset(self._source.output_format(), found)
        listed, searched = [each + offset for each in found.frequencies], spectra.frequencies
        masked = masked_channels(self._masks, listed, searched, spectra.channel_width)
        if not masked:
            band = f"{min(searched) / 1e6:.9g} to {max(searched) / 1e6:.9g} MHz"
            monitor.warn(f"--mask names nothing in the input's band, {band}")
        return masked

    def _dumper(self, overwrite: bool, monitor: Monitor) -> Any:
        from .voltage_dumps import Dumps, RadioDumper, RecordingDumper

        settings = self._settings
        limits = settings.dump_threshold, settings.max_dumps
        asked = Dumps(self._folders()[-1], overwrite, *limits, self._start)
        if self._input.is_live:
            return RadioDumper(asked, self._source, monitor)
        reopen = partial(recording_input.open_samples, self._recording.paths, settings)
        return RecordingDumper(asked, self._source, monitor, reopen)

    def _take(self, pulses: list[Pulse], dumper: Any) -> None:
        self._strongest = max(filter(None, [self._strongest, *pulses]), default=None)
        if dumper:
            dumper.offer(pulses)

    def _warn_of_long_sweep(self, spectra: Any, monitor: Monitor) -> None:
        seconds = self._source.samples() / self._source.description().sample_rate
        sweep = seconds_behind(max(spectra.frequencies) / 1e6, min(spectra.frequencies) / 1e6, 1)
        if 0 <= seconds < sweep * self._settings.dm[1] and not spectra.aligned:
            monitor.warn(
                f"{self._recording.name}: above DM {seconds / sweep:.4g}, a pulse takes longer to "
                f"cross the band than the {seconds:.4g} s that are read"
            )

    def _plan_in_words(self, search: Any, spectra: Any, masked: list[int]) -> dict[str, str]:
        settings = self._settings
        trials = f"{len(search.dms())} DMs from {settings.dm[0]:g} to {settings.dm[1]:g}"
        if self._input.has_voltages():
            trials += f", {len(spectra.dms)} of them coherent"
        return {
            "Trials": trials,
            "Pulses": f"S/N {settings.threshold:g} or more, up to {settings.max_width:g} s wide",
            "Masked": f"{len(masked)} of {len(spectra.frequencies)} channels" * bool(masked),
            "spectra": f"{len(spectra.frequencies)} channels of {1e6 / spectra.sample_rate:.5g} us",
        }

    def _summary(self, seconds: float, facts: dict[str, str]) -> Any:
        shown = [(name, value) for name, value in facts.items() if name.istitle()]
        span = self._start, self._start + seconds if seconds else 0
        return gpudsp.gpudsp_python._search_summary(*span, *self._settings.dm, shown)

    def _conclude(
        self, search: Any, sink: Any, plan: dict[str, str], paths: list[str], monitor: Monitor
    ) -> None:
        seconds, lost = self._input.seconds(), self._source.lost_frames()
        remarks = self._input.remarks(lost)
        remarks += [f"{plan['Masked']} masked"] if plan["Masked"] else []
        remarks.append(f"{100 * search.flagged_fraction():.3g}% blanked")
        if dropped := search.dropped():
            remarks.append(f"{dropped} weak candidates of a flood left out")
        self._write_side_file(search, sink, lost, paths)
        shown = plan | {"Masked": "", "Searched": f"{seconds:.6g} s; {', '.join(remarks)}"}
        sink._summarise(self._summary(seconds, shown))

        outcome = f"wrote {first_and_others(paths)} ({', '.join(remarks)})"
        monitor.conclude(outcome, seconds, search.device_name())
        line = f"searched {plan['Trials']}, in {plan['spectra']}; candidates: {sink.candidates()}"
        if best := self._strongest:
            line += (
                f"; strongest: S/N {best.snr:.1f} at DM {best.dm:.6g} and "
                f"{best.time:.6f} s, {1e3 * best.width:.3g} ms wide"
            )
        monitor.say(line)

    def _write_side_file(self, search: Any, sink: Any, lost: int, paths: list[str]) -> None:
        facts = {
            "settings": self._recorded(),
            "candidates": sink.candidates(),
            "dropped": search.dropped(),
            "blanked": search.flagged_fraction(),
            "lost_frames": lost,
            "trial_dms": len(search.dms()),
        }
        overwrite = self._settings.overwrite or self._settings.resume
        resume.write_side_file(self._outputs[0], facts, paths, overwrite)

    def _recorded(self) -> dict[str, Any]:
        return recorded(self._settings, self._masks) | self._input.recorded()
