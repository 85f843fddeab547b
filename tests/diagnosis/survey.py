#!/usr/bin/python3
"""How often `track` gets a faulty rig right: the table of docs/results/diagnosis.md.

    survey.py TOOL [PATTERN] [SEED]

PATTERN chooses faults by name. It needs ../shared, for its motions and its detector models.
"""

import csv
import functools
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

SHARED = Path(__file__).resolve().parents[3] / "shared"
sys.path.insert(0, str(SHARED / "tools"))
sys.dont_write_bytecode = True
import noise  # noqa: E402
from character import Character, Clip  # noqa: E402
from take import SCORED_JOINTS, Camera, write_calibration  # noqa: E402

CLIPS = ["09_12", "14_02", "14_06", "14_24", "29_07", "14_05"]
SIZE = (1280, 720)


@functools.cache
def clip(name):
    """At 60 Hz, with z up."""
    motion = Clip.read(SHARED / "data/cmu" / f"{name}.bvh")
    body = Character("shirt")
    return body.keypoints(body.animate(motion, np.arange(1, len(motion.root_path), 2)))


def joints_at(first, times):
    """The clips follow each other, from the `first`."""
    joints = np.concatenate([clip(name) for name in np.roll(CLIPS, -first)])
    frames, shares = np.divmod(60 * times[:, None, None], 1)
    frames = frames.ravel().astype(int)
    return (1 - shares) * joints[frames] + shares * joints[frames + 1]


def placed(camera, rotation, position):
    return replace(camera, rotation=rotation.as_rotvec(), translation=-rotation.apply(position))


def moved(camera, axis, degrees, shift=(0, 0, 0)):
    rotation = Rotation.from_rotvec(camera.rotation)
    position = -rotation.inv().apply(camera.translation - shift)
    return placed(camera, Rotation.from_euler(axis, degrees, degrees=True) * rotation, position)


def rig(count, random):
    matrix = np.array([[800, 0, 639.5], [0, 800, 359.5], [0, 0, 1]])
    step = np.pi / 2 if count == 2 else 2 * np.pi / (count | 1)
    angles = random.uniform(0, 7) + step * (np.arange(count) + random.uniform(-0.15, 0.15, count))
    for view, angle in enumerate(angles):
        radius = random.uniform(4.5, 5.5)
        position = np.append(radius * np.array([np.cos(angle), np.sin(angle)]), 0)
        position[2] = random.uniform(1, 2.5)
        axes = [[0, 0, 0.9] - position, [0, 0, 1]]
        turn = Rotation.align_vectors([[0, 0, 1], [0, -1, 0]], axes, [1e3, 1])[0]
        lens = Camera(f"cam{view + 1}", SIZE, matrix, np.zeros(4), None, None)
        yield placed(lens, turn, position)


@dataclass
class Fault:
    """Of one camera. Times are in seconds."""

    seconds: float = 10
    rate: int = 30
    times: object = None  # its own, from the others'
    given: object = None  # its calibration, from the true one
    knock: object = None  # its pose in the last third, from that before
    seen: tuple = (0, np.inf)
    mirrored: bool = False
    people: int = 1


FAULTS = {
    "None": Fault(),
    "None, three people": Fault(people=3),
    "Half a frame early": Fault(times=lambda t: t + 0.5 / 30),
    "3 frames early, 60 Hz": Fault(rate=60, seconds=5, times=lambda t: t + 0.05),
    "Starts 2 s late": Fault(times=lambda t: t + 2),
    "Starts 55 s late": Fault(seconds=70, times=lambda t: t[:450] + 55),
    "Starts 2 s late, sees a third": Fault(seconds=15, times=lambda t: t + 2, seen=(6, 11)),
    "Starts 2 s late, three people": Fault(times=lambda t: t + 2, people=3),
    "25 Hz among 30": Fault(times=lambda t: 1.2 * t[:250]),
    "Drifts by 0.3%": Fault(seconds=40, times=lambda t: 1.003 * t),
    "Drops 10 frames at once": Fault(times=lambda t: np.delete(t, range(180, 190))),
    "Drops 2 frames, thrice": Fault(
        seconds=15, times=lambda t: np.delete(t, [90, 91, 200, 201, 350, 351])
    ),
    "Tilted by 2 degrees": Fault(given=lambda c: moved(c, "x", 2)),
    "Panned by 2 degrees": Fault(given=lambda c: moved(c, "y", 2)),
    "Panned by 2 degrees, three people": Fault(given=lambda c: moved(c, "y", 2), people=3),
    "Panned by 10 degrees": Fault(given=lambda c: moved(c, "y", 10)),
    "Rolled by 8 degrees": Fault(given=lambda c: moved(c, "z", 8)),
    "Stands 30 cm aside": Fault(given=lambda c: moved(c, "x", 0, (0.25, 0.15, 0))),
    "Panned and 0.3 s late": Fault(given=lambda c: moved(c, "y", 2), times=lambda t: t + 0.3),
    "Knocked, tilt of 2 degrees": Fault(knock=lambda c: moved(c, "x", 2)),
    "Knocked, pan of 3 degrees": Fault(knock=lambda c: moved(c, "y", 3)),
    "Mirrored": Fault(mirrored=True),
}


def film(camera, joints, rate, harsh, random):
    seen = camera.project(joints.reshape(-1, 3)).reshape(joints.shape)
    pixels, metre = seen[..., :2], camera.matrix[0, 0] / seen[..., 2].mean(1)
    if harsh:
        hidden = np.zeros(seen.shape[:2], bool)
        return noise.detect_keypoints(random, pixels, hidden, 1.7 * metre, SIZE)
    pixels = pixels + metre[:, None, None] * noise.view_error(random, len(joints), rate)
    return np.dstack([pixels, 0.85 * ((pixels >= 0) & (pixels < SIZE)).all(2)])


def track(tool, folder, rate):
    """The numbers and joints of the tracked frames, and the findings."""
    options = f"--calibration calibration.toml --keypoints keypoints --fps {rate} --out out.csv"
    command = [tool, "track", "--threads", "1", *options.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    said = re.findall("^(?!.*misfit)(?:camera.*; |hypersample).*", done.stderr, re.MULTILINE)
    lines = [] if done.returncode else (folder / "out.csv").read_text().splitlines()
    rows = [row for row in csv.DictReader(lines) if row["status"] == "tracked"]
    joints = [[[float(row[f"{n}_{a}"]) for a in "xyz"] for n in SCORED_JOINTS] for row in rows]
    return np.array([int(row["frame"]) for row in rows]), np.array(joints), said


def trial(tool, fault, count, take, seed):
    """The share of frames tracked, their mean error in millimetres, and what the tool said."""
    random = np.random.default_rng([count, take, seed])
    cameras, bad = list(rig(count, random)), random.integers(count)
    usual = 1 + np.arange(fault.seconds * fault.rate) / fault.rate
    clocks = [usual] * count
    if fault.times:
        clocks[bad] = 1 + fault.times(usual - 1)

    def people(times):
        places = [[0, 0, 0], [1.5, 1, 0], [-1, -1.5, 0]][: fault.people]
        return [joints_at(take + 2 * k, times) + place for k, place in enumerate(places)]

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "keypoints").mkdir()
        for view, (camera, times) in enumerate(zip(cameras, clocks)):
            rows = []
            for joints in people(times):
                found = film(camera, joints, fault.rate, take % 2, random)
                if view == bad:
                    found[(times < fault.seen[0]) | (times > fault.seen[1])] = 0
                if view == bad and fault.knock:
                    late, knocked = slice(2 * len(times) // 3, None), fault.knock(camera)
                    found[late] = film(knocked, joints[late], fault.rate, take % 2, random)
                if view == bad and fault.mirrored:
                    found = found[:, noise.MIRROR] * [-1, 1, 1] + [SIZE[0] - 1, 0, 0]
                lists = np.round(found, 1).reshape(len(times), -1).tolist()
                rows += [{"image_id": f, "keypoints": own} for f, own in enumerate(lists)]
            (folder / "keypoints" / f"{camera.name}.json").write_text(json.dumps(rows))
        if fault.given:
            cameras[bad] = fault.given(cameras[bad])
        write_calibration(folder / "calibration.toml", cameras)
        frames, found, said = track(tool, folder, fault.rate)
    if not len(frames):
        return 0, np.nan, said
    errors = []
    for times in usual, clocks[bad]:  # the timeline may be any camera's
        beyond = times[-1] + (times[-1] - times[-2]) * (frames + 1 - len(times))
        instants = np.where(frames < len(times), times[np.minimum(frames, len(times) - 1)], beyond)
        errors += [np.linalg.norm(found - own[:, 5:17], axis=2).mean() for own in people(instants)]
    first, last = np.clip(clocks[bad][[0, -1]], *fault.seen)
    shared = min(((usual >= first) & (usual <= last)).sum(), len(clocks[bad]))
    return len(frames) / shared, 1000 * min(errors), said


@functools.cache
def clean(tool, people, *take):
    return trial(tool, Fault(people=people), *take)


def outcome(tool, name, *take):
    fault = FAULTS[name]
    share, usual, said = clean(tool, fault.people, *take)
    error, right = usual, share > 0 and not said
    if fault != Fault(people=fault.people):
        share, error, said = trial(tool, fault, *take)
        right = share > 0.8 and error < 1.3 * usual + 2
    if right:
        return "right"
    figures = f"{share:.0%} tracked, {error:.0f} mm for {usual:.0f}"
    print(name, take, figures, *said, sep="; ", file=sys.stderr)
    return "refused" if share == 0 else "off, with a note" if said else "off"


def main(tool, pattern="", seed=0):
    tool = Path(tool).resolve()
    print("| One camera | 2 cameras | 3 | 4 |\n|---|---|---|---|")
    for name in filter(re.compile(pattern).search, FAULTS):
        cells = []
        for count in 2, 3, 4:
            found = [outcome(tool, name, count, take, int(seed)) for take in range(len(CLIPS))]
            kinds = sorted(set(found), reverse=True)
            cells.append("; ".join(f"{found.count(kind)} {kind}" for kind in kinds))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
