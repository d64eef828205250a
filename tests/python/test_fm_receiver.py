# SPDX-License-Identifier: GPL-3.0-or-later
"""The FM receiver example, on a recording of three stations."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "fm_receiver.grc"
RATE = 1_200_000
CENTER = 98_000_000
# The pitch that each station broadcasts, by its frequency in MHz.
STATIONS = {97.6: 500, 98.0: 1500, 98.3: 2500}

# Qt gets a process of its own, because a fault in a slot aborts it.
LISTENER = """
import json, sys, time
import numpy as np
from gnuradio import blocks
from PyQt5 import Qt
from fm_receiver import fm_receiver, snippets_main_after_init

application = Qt.QApplication([])
receiver = fm_receiver(path=sys.argv[1], device=sys.argv[2])
snippets_main_after_init(receiver)
ears = {name: blocks.vector_sink_f() for name in ("tuned", "fixed_1")}
for name, ear in ears.items():
    receiver.connect(getattr(receiver, name), ear)
receiver.start()
receiver.show()

def pitch(name, expected):
    deadline = time.monotonic() + 20
    heard = None
    while heard != expected and time.monotonic() < deadline:
        application.processEvents()
        time.sleep(0.02)
        sound = ears[name].data()[-4800:]
        if len(sound) == 4800:
            heard = 10 * int(abs(np.fft.rfft(sound)).argmax())
    return heard

slider = receiver._tuning_win.findChild(Qt.QSlider)
middle = slider.value()
ends = []
for position in (slider.minimum(), slider.maximum()):
    slider.setValue(position)
    ends.append(receiver.receivers.channels()[0].frequency)
heard = {}
for megahertz, expected in json.loads(sys.argv[3]).items():
    slider.setValue(middle + round((float(megahertz) - 98) / 0.05))
    heard[megahertz] = pitch("tuned", expected)
result = {"ends": ends, "heard": heard, "fixed": pitch("fixed_1", 500)}
receiver.close()
print(json.dumps({**result, "error": receiver.receivers.error()}))
"""


def record_stations(path):
    seconds = np.arange(RATE // 2) / RATE
    band = np.zeros(len(seconds), complex)
    for megahertz, pitch in STATIONS.items():
        carrier = 2 * np.pi * (megahertz * 1e6 - CENTER) * seconds
        band += np.exp(1j * (carrier + 50e3 / pitch * np.sin(2 * np.pi * pitch * seconds)))
    (8000 * band.view(float)).round().astype("<i2").tofile(path.with_suffix(".sigmf-data"))
    meta = {
        "global": {"core:datatype": "ci16_le", "core:sample_rate": RATE, "core:version": "1.0.0"},
        "captures": [{"core:sample_start": 0, "core:frequency": CENTER}],
        "annotations": [],
    }
    path.write_text(json.dumps(meta))


def test_the_slider_changes_the_station_and_stays_in_the_band(tmp_path):
    def succeed(*command):
        environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=200
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    record_stations(tmp_path / "band.sigmf-meta")
    succeed("grcc", "-o", tmp_path, EXAMPLE)
    printed = succeed(
        sys.executable, "-c", LISTENER, "band.sigmf-meta", "cpu", json.dumps(STATIONS)
    )

    result = json.loads(printed.splitlines()[-1])
    assert result["error"] == ""
    assert result["heard"] == {str(megahertz): pitch for megahertz, pitch in STATIONS.items()}
    assert result["fixed"] == STATIONS[97.6]
    lowest, highest = result["ends"]
    assert CENTER - RATE / 2 < lowest <= 97.55e6
    assert 98.45e6 <= highest < CENTER + RATE / 2
