#!/usr/bin/python3
"""Times the Python module beside the same calls in C++, for docs/results/tool.md.

    PYTHONPATH=build/python bench/python/overhead.py build/hypersample_python_bench TAKE

TAKE has calibration.toml, and HALPE-26 keypoints/ at 60 Hz. It plays forwards and backwards.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import hypersample as hs


def first_person(file: Path) -> NDArray[np.float32]:
    people = json.loads(file.read_text())["people"]
    return np.reshape(people[0]["pose_keypoints_2d"] if people else [0] * 78, (26, 3)).astype("f")


def in_python(calibration: Path, keypoints: NDArray[np.float32]) -> list[float]:
    hs.track(calibration, keypoints, fps=60, threads=1)
    tracker = hs.Tracker(calibration, "halpe26")
    frames = list(keypoints.swapaxes(0, 1))
    start = time.process_time()
    hs.track(calibration, keypoints, fps=60, threads=1)
    middle = time.process_time()
    for k, frame in enumerate(frames):
        tracker.update(k / 60, frame)
    return [middle - start, time.process_time() - middle]


def main() -> None:
    native, take = sys.argv[1], Path(sys.argv[2])
    cameras = hs.read_calibration(take / "calibration.toml")[:3]
    folders = [take / "keypoints" / camera.name for camera in cameras]
    clip = np.array([[first_person(file) for file in sorted(own.iterdir())] for own in folders])
    loop = np.concatenate([clip, clip[:, ::-1]], axis=1)
    print("| Frames | Whole take, ms | In C++ | Ratio | Live update, µs | In C++ | More |")
    print("|---" * 7 + "|")
    for frames in 240, 7200:
        keypoints = loop[:, np.arange(frames) % loop.shape[1]]
        with tempfile.TemporaryDirectory() as scratch:
            calibration, values = Path(scratch, "cameras.toml"), Path(scratch, "keypoints")
            hs.write_calibration(calibration, cameras)
            keypoints.tofile(values)
            command = [native, str(calibration), str(values), str(frames)]
            runs = []
            for _ in range(5):
                said = subprocess.run(command, check=True, capture_output=True).stdout
                runs.append([*in_python(calibration, keypoints), *map(float, said.split())])
        whole, live, native_whole, native_live = np.min(runs, axis=0) * ([1e3, 1e6 / frames] * 2)
        print(
            f"| {frames:,} | {whole:.1f} | {native_whole:.1f} | {whole / native_whole:.2f} "
            f"| {live:.1f} | {native_live:.1f} | {live - native_live:.1f} |"
        )


if __name__ == "__main__":
    main()
