#!/usr/bin/python3
"""Builds and runs the benchmarks, then rewrites the figures and plots of docs/benchmarks.md.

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
from page_results import Run, Table, read_run  # noqa: E402

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/benchmarks.md"
PROGRAMS = {
    "hypersample_bench": ".",
    "hypersample_bench_plain": "^(keypoints|solve|masks/(joint|apf)|camera|image)",
}
GROUPS = {
    "likelihoods": ("likelihood/",),
    "densities": ("density/",),
    "proposals": ("proposal/",),
    "preprocessing": ("camera/", "image/", "body/"),
}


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


def beside(native: Run, plain: Run, peers: bool) -> str:
    """The ratios against OpenCV, or those of the trackers, from both builds."""
    others = {row[0]: row for row in plain.ratios}
    table = [["Kernel", "OpenCV", "Ours"] if peers else ["Ratio", "Numerator", "Denominator"]]
    table[0] += ["Measured", "Target", "Met", "Ours at `-O2`", "Ratio at `-O2`"]
    for title, *cells in native.ratios:
        if not title.startswith("Growth") and title.startswith("OpenCV") == peers:
            other = others.get(title)
            table.append([title.removeprefix("OpenCV / ours, "), *cells,
                          *([other[2], other[3]] if other else ["", ""])])
    return markdown(table)


def other_trackers(run: Run) -> str:
    table = [["Other rows", "Time, µs", "Error, mm", "Frames lost"]]
    for name, row in sorted(run.rows.items()):
        if re.match("solve/|masks/(sir|paper|printed)", name):
            table.append([f"`{name}`", f"{row['cpu_time']:.1f}", f"{row['error_mm']:.1f}",
                          f"{row['lost']:.0f}"])
    return markdown(table)


def growth(run: Run) -> str:
    table = [["Ten times the size", "Larger", "Smaller", "Time, memory", "Target", "Met"]]
    table += [[title.removeprefix("Growth, "), *cells] for title, *cells in run.ratios
              if title.startswith("Growth")]
    return markdown(table)


def sizes(run: Run) -> str:
    table = [["Axis", "Sizes", "µs a frame", "kB held"]]
    for axis, rows in run.axes().items():
        columns = ([str(size), f"{row['cpu_time']:.0f}", f"{row['bytes'] / 1000:.0f}"]
                   for size, row in rows.items())
        table.append([f"`{axis}`", *(", ".join(cells) for cells in zip(*columns))])
    return markdown(table)


def kernels(run: Run, prefixes: tuple[str, ...]) -> str:
    rates = run.rates(prefixes)
    variants = sorted({variant for row in rates.values() for variant in row},
                      key=lambda name: (name != "plain", name[0] != "f", name == "opencv", name))
    return markdown([["Evaluations a second", *(f"`{name}`" for name in variants)]] + [
        [f"`{name.partition('/')[2]}`", *(rate(row[v]) if v in row else "" for v in variants)]
        for name, row in rates.items()])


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
        "trackers": beside(native, plain, False) + "\n\n" + other_trackers(native),
        "peers": beside(native, plain, True),
        "growth": growth(native) + "\n\n" + sizes(native),
        **{name: kernels(native, prefixes) for name, prefixes in GROUPS.items()},
    }
    text = PAGE.read_text(encoding="utf-8")
    for name, block in blocks.items():
        before, start, rest = text.partition(f"<!-- figures: {name} -->\n")
        _, end, after = rest.partition("<!-- end of figures -->")
        if not end:
            sys.exit(f"{PAGE} has no place for the figures of {name}")
        text = f"{before}{start}\n{block}\n\n{end}{after}"
    page_plots.draw_all(native, plain, PAGE.parent)
    PAGE.write_text(text, encoding="utf-8")
    for title, *_, measured, target, met in native.ratios:
        if met != "yes":
            print(f"missed: {title}: {measured}, for {target}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
