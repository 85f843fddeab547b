#!/usr/bin/python3
"""Times every command of the tool on small and large inputs, and fills in docs/results/tool.md.

Needs python3-numpy, python3-opencv, ffmpeg and GNU time. It fails if two threads write other bytes
than one.
"""

import argparse
import hashlib
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tool_inputs import FPS, Take, write_clip, write_tables

PAGE = Path(__file__).resolve().parent.parent / "docs/results/tool.md"
SIZES = {"VGA": (640, 480), "1080p": (1920, 1080), "4K": (3840, 2160)}
Words = list[str | Path]


@dataclass
class Case:
    name: str
    count: int  # of frames, rows or images
    arguments: Callable[[Path], Words]  # writes the input under that folder
    outputs: str = "csv"
    threaded: bool = False


def on_take(command: str, kind: str, take: Take, options: str = "") -> Callable[[Path], Words]:
    def arguments(root: Path) -> Words:
        folder = take.write(root, kind)
        words: Words = [command, "--calibration", folder / "calibration.toml", "--fps", str(FPS)]
        words += [f"--{kind}", folder / kind]
        return words + [word.format(take=folder) for word in options.split()]

    return arguments


def track(kind: str, name: str, take: Take, options: str = "", outputs: str = "csv") -> Case:
    threaded = kind != "keypoints" and "--method" not in options or name == "smoothed"
    arguments = on_take("track", kind, take, options)
    return Case(f"track {kind}, {name}", take.frames, arguments, outputs, threaded)


def keypoint_cases() -> Iterator[Case]:
    for frames in (100, 1000, 10_000, 100_000):
        yield track("keypoints", "smoothed", Take(frames))
    for frames in (100, 1000, 10_000, 100_000):
        yield track("keypoints", "online", Take(frames), "--online")
    for cameras in (2, 4, 8, 16, 20):
        yield track("keypoints", f"{cameras} cameras", Take(cameras=cameras))
    for cameras in (4, 8, 16, 20):
        yield track("keypoints", f"{cameras} cameras, outliers", Take(1000, cameras, outliers=True))
    for people in (1, 2, 4, 8):
        name = f"4 cameras, all of {people}"
        yield track("keypoints", name, Take(1000, 4, people), "--people all")
    five = "csv trc bvh c3d angles.csv"
    yield track("keypoints", "to five formats", Take(216_000), outputs=five)
    for outputs in ("trc bvh c3d angles.csv", "html"):
        for frames in (1000, 10_000):
            yield track("keypoints", f"to {outputs}", Take(frames), outputs=outputs)
    yield track("keypoints", "to mp4", Take(100), outputs="mp4")


def with_keypoints(root: Path) -> Words:
    keypoints = Take().write(root, "keypoints") / "keypoints"
    return [*on_take("track", "masks", Take())(root), "--keypoints", keypoints]


def from_videos(root: Path) -> Words:
    folder = Take(300).write(root, "masks")
    (folder / "videos").mkdir(exist_ok=True)
    for frames in (folder / "masks").iterdir():
        if not (video := folder / f"videos/{frames.name}.mkv").exists():
            command = f"ffmpeg -v error -nostdin -r {FPS} -i %06d.png -c:v ffv1".split()
            subprocess.run([*command, video], cwd=frames, check=True)
    return ["track", "--calibration", folder / "calibration.toml", "--masks", folder / "videos"]


def mask_cases() -> Iterator[Case]:
    for frames in (100, 1000, 10_000):
        yield track("masks", "VGA", Take(frames))
    yield track("masks", "VGA, online", Take(), "--online")
    for name in ("1080p", "4K"):
        yield track("masks", name, Take(size=SIZES[name]))
    for cameras in (2, 16, 20):
        yield track("masks", f"VGA, {cameras} cameras", Take(cameras=cameras))
    yield Case("track masks, VGA, from videos", 300, from_videos, threaded=True)
    yield Case("track masks, VGA, and keypoints", 1000, with_keypoints, threaded=True)
    for method in ("paper", "printed", "sir", "apf"):
        options = f"--method {method} --initial-pose {{take}}/truth.csv"
        yield track("masks", f"VGA, method {method}", Take(100), options)
    yield track("images", "VGA", Take(), "--backgrounds {take}/backgrounds")


def detection_cases() -> Iterator[Case]:
    def detect(kind: str, name: str, take: Take, options: str = "") -> Case:
        arguments = on_take("detect", kind, take, options)
        return Case(f"detect {kind}, {name}", take.frames, arguments, "csv json", True)

    for frames in (100, 1000):
        yield detect("keypoints", "1 camera", Take(frames, 1))
    for cameras in (2, 20):
        yield detect("keypoints", f"{cameras} cameras", Take(100, cameras))
    yield detect("keypoints", "4 cameras, 8 people", Take(40, 4, 8))
    yield detect("masks", "VGA, 1 camera", Take(100, 1))
    for name in ("VGA", "4K"):
        yield detect("masks", f"{name}, 3 cameras", Take(20, size=SIZES[name]))
        yield detect("images", f"{name}, 1 camera", Take(20, 1, size=SIZES[name]))
    yield detect("images", "VGA, method paper", Take(2, 1), "--method paper")


def learning_cases(tool: Path) -> Iterator[Case]:
    def train_on_tables(root: Path, count: int) -> Words:
        folder = write_tables(root, count)
        tables: Words = ["--features", folder / "features.csv", "--poses", folder / "poses.csv"]
        return ["train", "regressor", *tables]

    def regress(root: Path, count: int) -> Words:
        if not (model := root / "regressor.bin").exists():
            measure([tool, *train_on_tables(root, 2000), "--out", model])
        features = write_tables(root, count) / "features.csv"
        return ["regress", "--model", model, "--features", features]

    def train_on_masks(root: Path, count: int) -> Words:
        folder = Take(count).write(root, "masks")
        return ["train", "regressor", "--masks", folder / "masks", "--poses", folder / "truth.csv"]

    def train_detector(root: Path, count: int) -> Words:
        return ["train", "detector", Take(count // 3).write(root, "images")]

    def train_prior(root: Path, count: int) -> Words:
        return ["train", "prior", write_clip(root, count)]

    def train_postures(root: Path, count: int) -> Words:
        return ["train", "postures", write_clip(root, count)]

    for name, make, counts, outputs, threaded in (
        ("train regressor, tables", train_on_tables, (200, 2000), "bin", True),
        ("train regressor, masks", train_on_masks, (1000,), "bin", True),
        ("regress, tables", regress, (1000, 10_000), "csv", False),
        ("train detector", train_detector, (30, 300), "bin", True),
        ("train prior", train_prior, (1000, 10_000), "hpp", False),
        ("train postures", train_postures, (1000, 10_000), "hpp", False),
    ):
        for count in counts:
            yield Case(name, count, partial(make, count=count), outputs, threaded)


def measure(command: Words) -> tuple[float, float]:
    """Wall seconds and peak megabytes. A child of Python's would count Python's memory too."""
    start = time.perf_counter()
    run = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if run.returncode:
        raise RuntimeError(run.stderr)
    return seconds, int(run.stderr.split()[-1]) / 1024


def time_case(command: Words, outputs: str, patience: float) -> tuple[float, float, bytes]:
    """The quickest of up to five runs that start within `patience` seconds, and a digest."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"out.{extension}") for extension in outputs.split()]
        command = command + [f"--out={file}" for file in files]
        runs = [measure(command)]
        while len(runs) < 5 and sum(seconds for seconds, _ in runs) < patience:
            runs.append(measure(command))
        return *min(runs), hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()


def figures(case: Case, command: Words, threads: bool, patience: float) -> str:
    one: Words = [] if command[2] in ("prior", "postures") else ["--threads", "1"]
    seconds, megabytes, digest = time_case([*command, *one], case.outputs, patience)
    cells = f"{seconds:.3f} | {1000 * seconds / case.count:.3g} | {megabytes:.0f} |"
    if not (case.threaded and threads):
        return cells + " | |"
    shared, megabytes, other = time_case([*command, "--threads", "2"], case.outputs, patience)
    if other != digest:
        raise RuntimeError("two threads give another result than one")
    return f"{cells} {seconds / shared:.2f} | {megabytes:.0f} |"


def put_in_page(start: str, row: str) -> None:
    """Replaces the row with that start, or else adds to the table that ends the page."""
    lines = PAGE.read_text().splitlines()
    place = next((i for i, line in enumerate(lines) if line.startswith(start)), len(lines))
    lines[place : place + 1] = [row]
    PAGE.write_text("\n".join([*lines, ""]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path)
    parser.add_argument("folder", type=Path, help="for the inputs, which are reused")
    parser.add_argument("--only", default="", help="a pattern, such as 'masks.*; 1000$'")
    parser.add_argument("--patience", type=float, default=1, help="seconds of repeats for a case")
    parser.add_argument("--one-thread", action="store_true")
    parser.add_argument("--write", action="store_true", help="put the rows in the page")
    options = parser.parse_args()
    tool, root = options.tool.resolve(), options.folder.resolve()
    root.mkdir(parents=True, exist_ok=True)
    failed = False
    for case in (*keypoint_cases(), *mask_cases(), *detection_cases(), *learning_cases(tool)):
        if not re.search(options.only, f"{case.name}; {case.count}"):
            continue
        start = f"| {case.name} | {case.count:,} | "
        try:
            command = [tool, *case.arguments(root)]
            row = start + figures(case, command, not options.one_thread, options.patience)
        except RuntimeError as error:
            print(f"{start}FAILED: {error}", file=sys.stderr)
            failed = True
            continue
        print(row, flush=True)
        if options.write:
            put_in_page(start, row)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
