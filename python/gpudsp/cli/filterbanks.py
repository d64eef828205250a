# SPDX-License-Identifier: GPL-3.0-or-later
"""The flowgraph from a LOFAR observation to filterbanks, which `dedisperse` and `cdmt` share."""

from collections.abc import Mapping
from typing import Any

from gnuradio import gpudsp

from .flowgraph import run_chain
from .progress import Progress


def write_filterbanks(
    *,
    device: str,
    memory_limit: int,
    source: Mapping[str, Any],
    dedisperser: Mapping[str, Any],
    requantiser: Mapping[str, Any],
    sink: Mapping[str, Any],
) -> None:
    """Builds and runs the four blocks. Each mapping holds one block's own keyword arguments."""
    progress = Progress()
    voltages = gpudsp.lofar_source(**source)
    spectra = gpudsp.dedisperser(
        voltages.output_format(), memory_limit=memory_limit, device=device, **dedisperser
    )
    _require_one_spectrum(
        source["path"], voltages.samples(), dedisperser["channels"], dedisperser["decimation"]
    )
    # The dedisperser leaves this share of the limit free.
    share = min(memory_limit // 16, 256 << 20)
    scaled = gpudsp.requantiser(
        spectra.output_format(), memory_limit=share, device=device, **requantiser
    )
    # Before the plan, so that a bad prefix is refused without a wait.
    files = gpudsp.filterbank_sink(scaled.output_format(), **sink)
    files.prepare(spectra.prepare(voltages.description()))

    run_chain([voltages, spectra, scaled, files], progress)

    paths = files.paths()
    others = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
    progress.conclude(voltages, spectra.device_name(), f"wrote {paths[0]}{others}")


def _require_one_spectrum(path: str, samples: int, channels: int, decimation: int) -> None:
    if samples < channels * decimation:
        raise ValueError(
            f"{path}: {samples} samples are too few for one spectrum, which takes "
            f"{channels * decimation} ({channels} channels x decimation {decimation}); "
            "read more, or decimate less"
        )
