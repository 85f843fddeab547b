"""The measurements of video_test.sh. Each prints its figure, and fails beyond a limit."""

import csv
import sys
from pathlib import Path

import cv2
import numpy as np
from evaluate import stack, unseen_view_errors
from take import read_calibration, read_joints


def unseen(take: str, result: str, most: str) -> bool:
    """Millimetres from the rays of the fourth view's keypoints."""
    joints = stack(read_joints(Path(result)))
    error = unseen_view_errors(Path(take), joints, 3, 1, "body25b").mean()
    print(f"{error:.1f} mm")
    return bool(error <= float(most))


def footage(video: str) -> bool:
    """A room has many colours, where the backdrop and the figures have few."""
    picture = cv2.VideoCapture(video).read()[1]
    commonest = np.unique(picture[: len(picture) // 2, :, 1] // 16, return_counts=True)[1]
    return bool(commonest.max() < commonest.sum() / 3)


def seated(result: str, most: str) -> bool:
    """Each wrist is just above its thigh, and no limb's joint leaves its place."""
    first = int(Path(result).read_text().splitlines()[1].split(",")[0])
    joints = {name: path[first:] for name, path in read_joints(Path(result)).items()}
    limbs = stack(joints)
    wander = np.linalg.norm(limbs - np.median(limbs, 0), axis=2).max()
    gaps = []
    for side in "LR":
        hip, knee, wrist = (np.median(joints[side + name], 0) for name in ("Hip", "Knee", "Wrist"))
        gaps.append(np.linalg.norm(np.linspace(hip, knee) - wrist, axis=1).min())
    print(f"wanders {wander:.1f} mm; the wrists are {np.round(gaps)} mm from the thighs' axes")
    return bool(wander < float(most) and max(gaps) < 160)


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    both = np.prod(np.clip(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0, None))
    return float(both / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - both))


def boxes(take: str, result: str, least: str) -> bool:
    """People whose box a detection overlaps by half."""
    camera = read_calibration(Path(take) / "calibration.toml")[0]
    people = np.loadtxt(Path(take) / "people.csv", delimiter=",", skiprows=1)
    left = [(row[0], np.r_[row[2:4], row[2:4] + row[4:6]]) for row in people]
    false = 0
    for row in csv.DictReader(Path(result).read_text().splitlines()):
        if row["status"] == "lost":
            continue
        joints = [[float(row[key[:-1] + a]) for a in "xyz"] for key in row if key.endswith("_x")]
        pixels = camera.project(np.array(joints))[:, :2]
        margin = np.ptp(pixels[:, 1]) * np.array([0.07, 0.02])
        own = np.r_[pixels.min(0) - margin, pixels.max(0) + margin]
        fits = [overlap(own, box) * (frame == int(row["frame"])) for frame, box in left]
        if max(fits) >= 0.5:
            left.pop(fits.index(max(fits)))
        else:
            false += 1
    found = len(people) - len(left)
    print(f"{found} people found, and {false} false ones")
    return found >= int(least) and 10 * false <= found


if __name__ == "__main__":
    sys.exit(not globals()[sys.argv[1]](*sys.argv[2:]))
