#!/usr/bin/python3
"""Builds and runs the benchmarks, then rewrites the figures and plot of docs/results/benchmarks.md.

Only what lies between the page's `figures` comments is replaced. Needs python3-matplotlib.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True

import page_plots  # noqa: E402
from page_results import Run, read_run  # noqa: E402

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/results/benchmarks.md"
PROGRAMS = {
    "hypersample_bench": ".",
    "hypersample_bench_plain": "^(keypoints|solve|masks/(joint|apf)(/|$)|camera|image)",
}
# The first row of each input is the default, which the others are set against.
TRACKERS = {
    "Keypoints": {
        "keypoints/joint": "The default: eight hypotheses in SIMD lanes",
        "keypoints/joint_one": "One hypothesis, without lanes",
        "keypoints/joint_scalar": "Eight hypotheses, without lanes",
        "solve/library_scalar": "The solve alone, of one hypothesis",
        "solve/ceres_cholesky": "That solve by Ceres, `DENSE_NORMAL_CHOLESKY`",
        "solve/ceres_qr": "That solve by Ceres, `DENSE_QR`",
    },
    "Each limb in one view only": {
        "ambiguous/joint": "The default: eight hypotheses",
        "ambiguous/joint_one": "One hypothesis",
    },
    "Masks": {
        "masks/joint": "The default: eight hypotheses in SIMD lanes, on contours",
        "masks/joint_one": "One hypothesis, without lanes",
        "masks/joint_scalar": "Eight hypotheses, without lanes",
        "masks/apf_contour": "Annealed filter, on the same contours",
        "masks/apf": "Annealed filter, on overlap",
        "masks/sir": "SIR, on overlap",
        "masks/paper/sigma_point/gaussian": "The paper's tracker, on overlap",
        "masks/paper/sigma_point/mixture": "... with mixtures",
        "masks/paper/stochastic/gaussian": "... with random draws",
        "masks/paper/stochastic/mixture": "... with both",
        "masks/printed": "... with the paper's settings",
    },
}
Table = list[list[str]]


def measure(build: Path, take: Path | None, jobs: int) -> None:
    if not (build / "CMakeCache.txt").exists():
        subprocess.run(["cmake", "-S", ROOT, "-B", build], check=True)
    subprocess.run(["cmake", "--build", build, f"-j{jobs}", "--target", *PROGRAMS], check=True)
    for program, rows in PROGRAMS.items():
        print(f"running {program}", flush=True)
        command: list[str | Path] = [build / program, *([take] if take else [])]
        command += [f"--benchmark_filter={rows}", f"--benchmark_out={build / program}.json"]
        command += ["--benchmark_repetitions=3", "--benchmark_enable_random_interleaving"]
        with open(build / f"{program}.txt", "w", encoding="utf-8") as log:
            subprocess.run(command, stdout=log, check=True)


def markdown(table: Table) -> str:
    head, *rows = ("| " + " | ".join(cells) + " |" for cells in table)
    return "\n".join([head, "|" + "---|" * len(table[0]), *rows])


def rate(per_second: float) -> str:
    rounded = float(f"{per_second:.3g}")
    size, unit = next(pair for pair in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (0, ""))
                      if rounded >= pair[0])
    return f"{rounded / max(size, 1):.3g} {unit}".strip()


def hardware(build: Path, run: Run) -> str:
    name = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    commands = json.loads((build / "compile_commands.json").read_text())
    words = next(entry["command"] for entry in commands
                 if "hypersample_bench.dir" in entry["command"]).split()
    compiler = subprocess.check_output([words[0], "--version"], text=True).splitlines()[0]
    flags = " ".join(word for word in words if re.match("-O|-m|-f", word))
    context = run.context
    caches = ", ".join(f"L{cache['level']} {cache['size'] // 1024} kB"
                       for cache in context["caches"] if cache["type"] != "Instruction")
    return markdown([
        ["Measured on", ""],
        ["Processor", f"One core of {name[1] if name else 'an unnamed processor'},"
                      f" {context['mhz_per_cpu'] / 1000:.1f} GHz; {caches}"],
        ["Compiler", f"{compiler}, `{flags}`; the widest lanes are `{context['lanes']}`"],
        ["OpenCV", context["opencv"]],
        ["Take", f"`{Path(context['take']).name}`: {context['frames']} frames,"
                 f" {context['cameras']} cameras"],
    ])


def time(run: Run, name: str) -> str:
    return f"{float(format(run.rows[name]['cpu_time'], '.3g')):,g}" if name in run.rows else ""


def trackers(native: Run, plain: Run, title: str) -> str:
    default = native.rows[next(iter(TRACKERS[title]))]["cpu_time"]
    table = [[title, "µs a frame", "Over the default", "Error, mm", "µs at `-O2`"]]
    for name, method in TRACKERS[title].items():
        row = native.rows[name]
        lost = f"; {row['lost']:.0f} frames lost" if row["lost"] else ""
        table.append([method, time(native, name), f"{row['cpu_time'] / default:.1f}",
                      f"{row['error_mm']:.1f}{lost}", time(plain, name)])
    return markdown(table)


def peers(native: Run, plain: Run) -> str:
    table = [["Kernel", "Ours, µs", "OpenCV, µs", "Ratio", "Ratio at `-O2`"]]
    for group in "camera", "image":
        for name in native.groups(group):
            ours, theirs = f"{group}/{name}/ours", f"{group}/{name}/opencv"
            table.append([f"`{name}`", time(native, ours), time(native, theirs), *(
                f"{run.rows[theirs]['cpu_time'] / run.rows[ours]['cpu_time']:.1f}"
                for run in (native, plain))])
    return markdown(table)


def growth(run: Run) -> str:
    table = [["Axis", "Sizes", "µs a frame", "kB held"]]
    for axis, rows in run.groups("scale").items():
        columns = ([size, f"{row['cpu_time']:.0f}", f"{row['bytes'] / 1000:.0f}"]
                   for size, row in rows.items())
        table.append([f"`{axis}`", *(", ".join(cells) for cells in zip(*columns))])
    return markdown(table)


def kernels(run: Run) -> str:
    variants = "plain", "float_x1", run.context["lanes"]
    return markdown([["Evaluations a second", "Plain loop", "Scalars", "Lanes"]] + [
        [f"`{name}`", *(rate(rows[v]["items_per_second"]) if v in rows else "" for v in variants)]
        for name, rows in run.groups("likelihood", "proposal", "density").items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a CMake build folder; made if it is not there")
    parser.add_argument("take", type=Path, nargs="?", help="by default, a simulated one")
    parser.add_argument("--jobs", type=int, default=1, help="compilers at a time")
    parser.add_argument("--reuse", action="store_true", help="write the last results again")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    if not arguments.reuse:
        measure(build, arguments.take, arguments.jobs)
    native, plain = (read_run(build / program) for program in PROGRAMS)
    blocks = {
        "hardware": hardware(build, native),
        "trackers": "\n\n".join(trackers(native, plain, title) for title in TRACKERS),
        "peers": peers(native, plain),
        "growth": growth(native),
        "kernels": kernels(native),
    }
    text = PAGE.read_text(encoding="utf-8")
    for name, block in blocks.items():
        before, start, rest = text.partition(f"<!-- figures: {name} -->\n")
        _, end, after = rest.partition("<!-- end of figures -->")
        if not end:
            sys.exit(f"{PAGE} has no place for the figures of {name}")
        text = f"{before}{start}\n{block}\n\n{end}{after}"
    page_plots.draw_growth(native, PAGE.with_name("benchmark_growth.svg"))
    PAGE.write_text(text, encoding="utf-8")
    for line in (build / "hypersample_bench.txt").read_text(encoding="utf-8").splitlines():
        if line.endswith("| no |"):
            print(f"missed its target: {line}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
