# SPDX-License-Identifier: GPL-3.0-or-later
"""Tiny versions of the benchmarks that are written in Python. No time is judged."""

import json

import launcher
import numpy as np
import pytest
import resources
from gnuradio.gpudsp.bench import live, receivers, stock

COMMON_KEYS = ["rate", "unit", "baseline", "baseline_is", "device"]


def test_stock_case_checks_both_contenders_on_the_cpu():
    result = json.loads(json.dumps(stock.run("cuda", channels=3, tap_count=8193)))
    assert list(result)[:5] == COMMON_KEYS
    assert result["device"].startswith("cpu")
    assert result["rate"] > 0
    assert result["baseline"] > 0
    assert result["error_db"] < -90


def test_stock_case_refuses_a_wrong_output(monkeypatch):
    make = receivers.make_channelizer
    monkeypatch.setattr(
        receivers,
        "make_channelizer",
        lambda frequencies, taps, rate, **rest: make(frequencies, 1.001 * taps, rate, **rest),
    )
    with pytest.raises(RuntimeError, match="channelizer differs from the definition by -60 dB"):
        stock.run(channels=2, tap_count=8193)


def test_live_case_loses_nothing_while_retuned(device):
    result = json.loads(json.dumps(live.run(device, sample_rate=4.096e6, seconds=0.5)))
    assert list(result)[:5] == COMMON_KEYS
    assert result["device"].startswith(device)
    assert (result["samples_sent"], result["samples_lost"]) == (2_048_000, 0)
    assert result["retunes"] == 2
    assert 0 < result["worst_phase_error_radians"] < 0.01
    assert 0 < result["median_latency_seconds"] <= result["worst_latency_seconds"]


def test_live_case_notices_memory_that_grows(monkeypatch):
    resources.skip_if_sanitized()
    kept = []
    monkeypatch.setattr(live, "raise_if_failed", lambda _: kept.append(np.ones(1 << 23)))
    result = live.run("cpu", sample_rate=2.4e6, seconds=0.25)
    assert result["host_memory_growth_bytes"] > 60 << 20
    assert result["gpu_memory_growth_bytes"] == 0


def test_live_case_notices_one_missing_sample_by_the_phase(monkeypatch):
    short_period = np.delete(live._tone_in_noise(), 500_000)
    monkeypatch.setattr(live, "_tone_in_noise", lambda: short_period)
    with pytest.raises(RuntimeError, match="phase strayed by 1.3"):
        live.run("cpu", sample_rate=4.096e6, seconds=0.25)


@pytest.mark.parametrize("seconds", [0, np.nan, np.inf])
def test_live_case_refuses_a_bad_duration(seconds):
    with pytest.raises(ValueError, match="seconds is"):
        live.run("cpu", seconds=seconds)


def test_the_command_knows_both_cases():
    message = launcher.attempt("bench", "nothing").stderr
    assert "channelize-stock" in message
    assert "channelize-live" in message
