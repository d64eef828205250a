# SPDX-License-Identifier: GPL-3.0-or-later
"""Seeded random flowgraphs of our blocks and stock ones equal their references."""

import os
from random import Random

import pytest
from random_branches import BRANCHES, grow, noise_and_carrier
from random_graphs import Graph

SEEDS = int(os.environ.get("GPUDSP_STRESS_SEEDS", "3"))


@pytest.mark.parametrize("featured", BRANCHES)
@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_stream_equals_its_reference(device, tmp_path, featured, seed):
    random = Random(f"{featured} {seed}")
    graph = Graph(random, device, tmp_path)
    noise_and_carrier(graph, random)
    grow(graph, "dedisperser")
    for _ in range(random.randint(2, 8)):
        grow(graph, random.choice(list(BRANCHES)))
    while not grow(graph, featured):
        noise_and_carrier(graph, random)
        if BRANCHES[featured][0] == ("spectra",):  # each takes over 1 GiB of a GPU
            grow(graph, "dedisperser")
    for _ in range(random.randint(0, 4)):
        grow(graph, random.choice(list(BRANCHES)))
    graph.run_and_check()
