#!/usr/bin/python3
"""Copies rendered takes, adding floor shadows and dropouts to the masks.

    damage_masks.py OUT TAKE...

The shadow is the true skeleton's, 14 cm thick, under a light 45 degrees from overhead. Each mask
loses six discs 25 pixels across, centred on the person and staying for ten frames.
"""

import shutil
import sys
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared" / "tools"))
from take import read_calibration, read_joints  # noqa: E402

CHAINS = [
    "LBigToe LAnkle LKnee LHip LShoulder LElbow LWrist",
    "RBigToe RAnkle RKnee RHip RShoulder RElbow RWrist",
    "Hip Neck Head",
]
BONES = [bone for chain in CHAINS for bone in pairwise(chain.split())]
CIRCLE = 0.07 * np.array([[np.cos(a), np.sin(a), 0] for a in np.arange(8) * np.pi / 4])


def add_shadow(mask, camera, joints, light):
    floor = np.array([[joints[name] - joints[name][2] * light for name in bone] for bone in BONES])
    pixels = camera.project((floor[:, :, None] + CIRCLE).reshape(-1, 3))[:, :2]
    for outline in pixels.round().astype(np.int32).reshape(len(BONES), -1, 2):
        cv2.fillConvexPoly(mask, cv2.convexHull(outline), 255)


def damage(take, out, rng):
    out.mkdir(parents=True, exist_ok=True)
    truth = read_joints(take / "truth.csv")
    azimuth = rng.uniform(0, 2 * np.pi)
    light = np.array([np.cos(azimuth), np.sin(azimuth), 1])
    for camera in read_calibration(take / "calibration.toml")[:3]:
        (out / "masks" / camera.name).mkdir(parents=True, exist_ok=True)
        for frame, file in enumerate(sorted((take / "masks" / camera.name).iterdir())):
            mask = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
            if frame % 10 == 0:
                holes = rng.choice(cv2.findNonZero(mask)[:, 0], 6)
            add_shadow(mask, camera, {name: path[frame] for name, path in truth.items()}, light)
            for hole in holes:
                cv2.circle(mask, hole.tolist(), 12, 0, -1)
            cv2.imwrite(str(out / "masks" / camera.name / file.name), mask)
    for name in ("calibration.toml", "truth.csv", "take.toml"):
        shutil.copy(take / name, out / name)


if __name__ == "__main__":
    for seed, folder in enumerate(map(Path, sys.argv[2:])):
        damage(folder, Path(sys.argv[1]) / folder.name, np.random.default_rng(seed))
