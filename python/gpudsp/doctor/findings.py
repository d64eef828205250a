# SPDX-License-Identifier: GPL-3.0-or-later
"""What the doctor found, and its two printed forms."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

Status = Literal["ok", "warning", "problem"]


@dataclass(frozen=True)
class Finding:
    topic: str
    status: Status
    found: str
    cure: str | None = None


def problems(findings: list[Finding]) -> list[str]:
    return [finding.topic for finding in findings if finding.status == "problem"]


def as_json(findings: list[Finding]) -> str:
    topics = {finding.topic: asdict(finding) for finding in findings}
    for entry in topics.values():
        del entry["topic"]
    return json.dumps({"ok": not problems(findings), "findings": topics}, indent=2)


def as_text(findings: list[Finding]) -> str:
    width = max(len(finding.topic) for finding in findings)
    lines = []
    for finding in findings:
        lines.append(f"{finding.status:<8} {finding.topic:<{width}}  {finding.found}")
        if finding.cure:
            lines.append(f"{'':<8} {'':<{width}}  -> {finding.cure}")
    return "\n".join(lines).encode(errors="backslashreplace").decode()


def in_words(size: float) -> str:
    for unit in ("B", "KiB", "MiB", "GiB"):
        if size < 1000:
            return f"{size:.3g} {unit}"
        size /= 1024
    return f"{size:.3g} TiB" if size < 1000 else "unlimited"
