"""What one run of a benchmark program left in its build folder."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def natural(name: str) -> list[str]:
    """Orders numbers by value, and image sizes by their lines."""
    return [part.zfill(9) if part.isdigit() else part
            for part in re.split(r"(\d+)", name.replace("VGA", "480").replace("4K", "2160"))]


@dataclass
class Run:
    context: Row
    rows: dict[str, Row]  # of repeated ones, the median

    def groups(self, *prefixes: str) -> dict[str, dict[str, Row]]:
        """Rows by the middle of their names, and then by the last word."""
        found: dict[str, dict[str, Row]] = {}
        for prefix in prefixes:
            for name in sorted(self.rows, key=natural):
                if name.startswith(f"{prefix}/"):
                    group, _, last = name.removeprefix(f"{prefix}/").rpartition("/")
                    found.setdefault(group, {})[last] = self.rows[name]
        return found


def read_run(program: Path) -> Run:
    results = json.loads(program.with_suffix(".json").read_text())
    rows = {re.sub(r"/\w+:\d+", "", row["run_name"]): row for row in results["benchmarks"]
            if row.get("aggregate_name", "median") == "median"}
    return Run(results["context"], rows)
