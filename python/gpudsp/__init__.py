# SPDX-License-Identifier: GPL-3.0-or-later
"""GPU signal processing blocks for GNU Radio."""

from .gpudsp_python import (
    __version__,
    block,
    dedisperser,
    describe,
    description_tags,
    filterbank_sink,
    gpu_count,
    lofar_sink,
    lofar_source,
    pulsar_source,
    read_description,
    recording,
    requantiser,
    stream_description,
    stream_format,
    timestamp,
    unpacker,
)

__all__ = [
    "__version__",
    "block",
    "dedisperser",
    "describe",
    "description_tags",
    "filterbank_sink",
    "gpu_count",
    "lofar_sink",
    "lofar_source",
    "pulsar_source",
    "read_description",
    "recording",
    "requantiser",
    "stream_description",
    "stream_format",
    "timestamp",
    "unpacker",
]
