# SPDX-License-Identifier: GPL-3.0-or-later
"""What CMake recorded of the build."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

_HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Build:
    version: str
    gnuradio: str
    python: str
    python_version: str
    cuda: str  # this and the next three are empty in a build without CUDA
    architectures: str
    cufft: str
    cufft_dir: str
    to_prefix: str
    library_dir: str
    data_dir: str

    @classmethod
    def installed(cls) -> "Build":
        return cls(**json.loads((_HERE / "build.json").read_text()))

    @property
    def package(self) -> Path:
        return _HERE.parent

    @property
    def prefix(self) -> Path:
        return (_HERE / self.to_prefix).resolve()

    @property
    def cuda_major(self) -> int:
        return int(self.cuda.partition(".")[0])

    def machine_code(self) -> list[int]:
        """Compute capabilities, times ten."""
        return self._targets(without="-virtual")

    def ptx(self) -> list[int]:
        return self._targets(without="-real")

    def has_machine_code_for(self, capability: int) -> bool:
        return any(t // 10 == capability // 10 and t <= capability for t in self.machine_code())

    def has_ptx_for(self, capability: int) -> bool:
        return any(target <= capability for target in self.ptx())

    def _targets(self, without: str) -> list[int]:
        listed = re.findall(r"(\d+)[a-z]?(-\w+)?", self.architectures)
        return sorted({int(number) for number, kind in listed if kind != without})
