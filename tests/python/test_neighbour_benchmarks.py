# SPDX-License-Identifier: GPL-3.0-or-later
"""The benchmarks' neighbours are found by name, and pass their checks. No time is judged."""

import json

import pytest
from gnuradio.gpudsp import bench
from launcher import succeed


def test_a_slash_stands_for_all_of_a_cases_neighbours():
    assert bench.cases_named("dedisperse") == ["dedisperse"]
    assert {"dedisperse/dms=1", "dedisperse/input=cf32"} < set(bench.cases_named("dedisperse/"))
    assert bench.cases_named("dedisperse/dms=1") == ["dedisperse/dms=1"]
    assert bench.cases_named("sparse/") == []
    assert not any("/" in case for case in bench.case_names())


@pytest.mark.parametrize(
    ("case", "error", "limit"),
    [
        ("dedisperse/dms=1", "rms_error_in_levels", 0.1),
        ("channelize/decimate=32", "error_db", -100),
        ("offsets/window=32,search=8", "rms_error_pixels", 0.03),
    ],
)
def test_a_neighbour_checks_its_output(case, error, limit, device):
    result = json.loads(succeed("bench", case, "--json", "--device", device).stdout)[case]
    assert result[error] < limit
    assert min(result["rate"], result["baseline"]) > 0
