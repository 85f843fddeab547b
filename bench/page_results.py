"""What one run of a benchmark program left in its build folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Table = list[list[str]]
Row = dict[str, Any]


def natural(name: str) -> list[str]:
    """Orders numbers by value, and image sizes by their lines."""
    return [part.zfill(9) if part.isdigit() else part
            for part in re.split(r"(\d+)", name.replace("VGA", "480").replace("4K", "2160"))]


@dataclass
class Run:
    context: Row
    rows: dict[str, Row]  # of repeated ones, the median
    ratios: Table  # as the program printed them

    def rates(self, prefixes: tuple[str, ...]) -> dict[str, dict[str, float]]:
        """Evaluations a second, per kernel and variant."""
        kernels: dict[str, dict[str, float]] = {}
        for name in sorted(self.rows, key=natural):
            if name.startswith(prefixes):
                kernel, _, variant = name.rpartition("/")
                kernels.setdefault(kernel, {})[variant] = self.rows[name]["items_per_second"]
        return kernels

    def axes(self) -> dict[str, dict[int, Row]]:
        found: dict[str, dict[int, Row]] = {}
        for name in sorted(self.rows, key=natural):
            if name.startswith("scale/"):
                axis, _, size = name.removeprefix("scale/").rpartition("/")
                found.setdefault(axis, {})[int(size)] = self.rows[name]
        return found


def read_run(program: Path) -> Run:
    results = json.loads(program.with_suffix(".json").read_text())
    rows = {re.sub(r"/\w+:\d+", "", row["run_name"]): row for row in results["benchmarks"]
            if row.get("aggregate_name", "median") == "median"}
    lines = program.with_suffix(".txt").read_text(encoding="utf-8").splitlines()
    ratios = [line[2:-2].split(" | ") for line in lines if line.startswith("| ")]
    return Run(results["context"], rows, sorted(ratios[1:], key=lambda row: natural(row[0])))
