#!/usr/bin/python3
"""Times each reader on a ten-minute take at 60 Hz, beside Python's json or pandas.

Usage: bench/readers/run.py [FOLDER]. The program and the files are made in FOLDER and reused.
Needs python3-pandas. Times are CPU seconds, the least of five runs.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

HERE = Path(__file__).resolve().parent
FRAMES, POINTS = 36_000, 26
NAMES = [f"point{k}" for k in range(POINTS)]


def build(program: Path) -> None:
    flags = "-std=c++20 -O3 -march=native -fno-math-errno -DTOML_HEADER_ONLY=0".split()
    includes = [f"-I{HERE.parent.parent / 'include'}", "-I/usr/include/eigen3"]
    libraries = "-lsimdjson -ltomlplusplus -lyaml-cpp".split()
    source = str(HERE / "read.cpp")
    subprocess.run(["g++", *flags, *includes, source, "-o", str(program), *libraries], check=True)


def write_take(folder: Path) -> None:
    random = np.random.default_rng(0)
    points = (random.random((FRAMES, POINTS, 3)) * [1920, 1080, 1]).reshape(FRAMES, -1)
    frames = np.arange(FRAMES)

    def table(name: str, header: list[str], columns: list[Any], formats: str) -> None:
        rows = np.column_stack(columns)
        np.savetxt(folder / name, rows, formats, header="\n".join(header), comments="")

    (folder / "openpose").mkdir()
    for frame, values in enumerate(points.round(3).tolist()):
        people = {"version": 1.3, "people": [{"person_id": [-1], "pose_keypoints_2d": values}]}
        (folder / f"openpose/{frame:012}_keypoints.json").write_text(json.dumps(people))
    results = [{"image_id": i, "keypoints": values} for i, values in enumerate(points.tolist())]
    (folder / "coco").write_text(json.dumps(results))
    parts = "bodyparts" + "".join(f",{name}" * 3 for name in NAMES)
    header = ["scorer" + ",net" * 3 * POINTS, parts, "coords" + ",x,y,likelihood" * POINTS]
    table("deeplabcut", header, [frames, points], "%d" + ",%.16g" * 3 * POINTS)
    titles = "frame,time" + "".join(f",{name}_{axis}" for name in NAMES for axis in "xyz")
    table("pose", [titles], [frames, frames / 60, points], "%d,%.8g" + ",%.8g" * 3 * POINTS)
    header = ["PathFileType\t4", "DataRate\tUnits", "60\tmm"]
    header += ["Frame#\tTime\t" + "\t\t\t".join(NAMES), "\t\tX1\tY1\tZ1"]
    table("trc", header, [frames, frames / 60, points], "%d\t%.6f" + "\t%.6f" * 3 * POINTS)
    joint = "{} {} {{ OFFSET 0 1 0 CHANNELS 3 Zrotation Xrotation Yrotation "
    tree = "".join(joint.format("JOINT" if k else "ROOT", name) for k, name in enumerate(NAMES))
    header = ["HIERARCHY", tree + "}" * POINTS, "MOTION", f"Frames: {FRAMES}", "Frame Time: 0.0167"]
    table("bvh", header, [points % 180 - 90], " ".join(["%.4f"] * 3 * POINTS))


def load_frames(folder: Path) -> None:
    for file in folder.iterdir():
        json.loads(file.read_bytes())


PEERS: dict[str, Callable[[Path], object]] = {
    "openpose": load_frames,
    "coco": lambda path: json.loads(path.read_bytes()),
    "deeplabcut": lambda path: pd.read_csv(path, header=[0, 1, 2], index_col=0),
    "pose": pd.read_csv,
    "trc": lambda path: pd.read_csv(path, sep="\t", skiprows=5, header=None),
    "bvh": lambda path: pd.read_csv(path, sep=" ", skiprows=5, header=None),
}


def compare(folder: Path) -> None:
    if not (folder / "read").exists():
        build(folder / "read")
    if not (folder / "bvh").exists():
        write_take(folder)
    print("| Format | hypersample | Python | Ratio |\n|---|---|---|---|")
    for name, peer in PEERS.items():
        ours, theirs = [], []
        for _ in range(5):
            command = [str(folder / "read"), name, str(folder / name)]
            ours.append(float(subprocess.run(command, check=True, capture_output=True).stderr))
            start = time.process_time()
            peer(folder / name)
            theirs.append(time.process_time() - start)
        print(f"| {name} | {min(ours):.3f} | {min(theirs):.3f} | {min(theirs) / min(ours):.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
