# SPDX-License-Identifier: GPL-3.0-or-later
"""The job that the channelizer's benchmarks share: 64 sharp channels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import gpudsp
from numpy.typing import NDArray

SAMPLE_RATE = 61.44e6
CHANNELS = 64
TAPS = 262145
DECIMATION = 512
UNIT = "samples"


def kaiser_taps(count: int = TAPS) -> NDArray[np.float64]:
    """A low-pass filter of unit gain, cut off at half the output rate."""
    taps = np.kaiser(count, 11) * np.sinc((np.arange(count) - (count - 1) / 2) / DECIMATION)
    return taps / taps.sum()


def scattered_frequencies(sample_rate: float, count: int = CHANNELS) -> list[float]:
    return list(np.random.default_rng(1).uniform(0.01, 0.49, count) * sample_rate)


def make_channelizer(
    frequencies: Sequence[float],
    taps: NDArray[np.float64],
    sample_rate: float,
    sample_type: str = "rs16",
    **settings: Any,
) -> Any:
    like = gpudsp.channel(rate=sample_rate / DECIMATION, taps=gpudsp.filter_taps(taps))
    channels = gpudsp.channel_list(frequencies, like=like)
    return gpudsp.channelizer(
        gpudsp.stream_format(sample_type), channels, sample_rate, center_freq=0, **settings
    )
