"""Films the demo's motion through OpenCV's camera models, and runs the tool on the result."""

import csv
import functools
import json
import os
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

TOOL = Path(os.environ["HYPERSAMPLE"]).resolve()
DEMO = TOOL.with_name("hypersample_demo")
FRAMES = 150
FEET = "LBigToe LSmallToe LHeel RBigToe RSmallToe RHeel"
COCO = (
    "Nose LEye REye LEar REar LShoulder RShoulder LElbow RElbow LWrist RWrist "
    "LHip RHip LKnee RKnee LAnkle RAnkle"
)
LAYOUTS = {
    "body25b": f"{COCO} Neck Head {FEET}".split(),
    "body25": (
        "Nose MidShoulder RShoulder RElbow RWrist LShoulder LElbow LWrist Hip "
        f"RHip RKnee RAnkle LHip LKnee LAnkle REye LEye REar LEar {FEET}"
    ).split(),
}
NAMES = LAYOUTS["body25b"]
SCORED = slice(5, 17)
MIRROR = [NAMES.index({"L": "R", "R": "L"}.get(n[0], n[0]) + n[1:]) for n in NAMES]


def columns(rows, names, parts):
    return np.array([[[float(r[f"{n}_{p}"] or "nan") for p in parts] for n in names] for r in rows])


@functools.cache
def demo_truth():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([DEMO, "simulate", folder], check=True, capture_output=True)
        return list(csv.DictReader(Path(folder, "truth.csv").read_text().splitlines()))


def motion(shift=0.0, names=NAMES):
    """(frames, joints, 3) in metres with y up, `shift` frames ahead."""
    return motion_at(np.arange(FRAMES) + shift, names)


def motion_at(instants, names=NAMES):
    """In frames, from -10 to 229."""
    joints = columns(demo_truth(), names, "xyz")
    return CubicSpline(np.arange(len(joints)), joints)(instants + 10)


@dataclass
class Camera:
    rotation: np.ndarray
    translation: np.ndarray
    focal: float = 600.0
    distortions: tuple = (-0.1, 0.02, 0.001, -0.001)
    fisheye: bool = False
    name: str = ""

    @property
    def matrix(self):
        return np.array([[self.focal, 0, 319.5], [0, self.focal, 239.5], [0, 0, 1]])

    def film(self, joints, seed=0, noise=0.01):
        """(frames, joints, 3) as x, y, score, with `noise` in metres."""
        noisy = joints + noise * np.random.default_rng(seed).normal(size=joints.shape)
        project = cv2.fisheye.projectPoints if self.fisheye else cv2.projectPoints
        pixels = project(
            noisy.reshape(-1, 1, 3),
            Rotation.from_matrix(self.rotation).as_rotvec(),
            self.translation,
            self.matrix,
            np.array(self.distortions),
        )[0].reshape(len(joints), -1, 2)
        return np.dstack([pixels, np.full(pixels.shape[:2], 0.9)])

    def toml(self, name):
        return (
            f"[{name}]\nname = {json.dumps(self.name or name)}\nsize = [640, 480]\n"
            f"matrix = {self.matrix.tolist()}\n"
            f"distortions = {list(self.distortions)}\nfisheye = {str(self.fisheye).lower()}\n"
            f"rotation = {Rotation.from_matrix(self.rotation).as_rotvec().tolist()}\n"
            f"translation = {self.translation.tolist()}\n"
        )


def ring(count, radius=5.0, **lens):
    cameras = []
    for view in range(count):
        angle = 0.3 + 2 * np.pi * view / (count | 1)
        position = np.array([radius * np.sin(angle), 1.3 + view % 3 * 0.4, radius * np.cos(angle)])
        ahead = np.array([0, 0.95, 0]) - position
        right = np.cross(ahead, [0, 1, 0])
        axes = np.array([a / np.linalg.norm(a) for a in (right, np.cross(ahead, right), ahead)])
        cameras.append(Camera(axes, -axes @ position, **lens))
    return cameras


def turned(camera, degrees, axis="y"):
    """About its own centre: x tilts it, y pans it and z rolls it."""
    turn = Rotation.from_euler(axis, degrees, degrees=True).as_matrix()
    return replace(camera, rotation=turn @ camera.rotation, translation=turn @ camera.translation)


def film(cameras, joints=None):
    joints = motion() if joints is None else joints
    return [camera.film(joints, seed) for seed, camera in enumerate(cameras)]


def together(cameras, *people):
    """Each person is (frames, joints, 3), NaN while they are away."""
    films = [film(cameras, np.nan_to_num(joints)) for joints in people]
    here = np.isfinite(np.array(people)).all((2, 3)).T
    return [
        [frame[present] for frame, present in zip(np.stack(view, 1), here)] for view in zip(*films)
    ]


class Run:
    """A view's frame is one person, several, or None for a missing file. A view may be None."""

    def __init__(self, cameras, views, *options, outputs=(), verb="track", fps=60):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            tables = [camera.toml(f"cam{i + 1}") for i, camera in enumerate(cameras)]
            (folder / "calibration.toml").write_text("\n".join(tables))
            for i, view in enumerate(views):
                if view is not None:
                    self.write_view(folder / "keypoints" / (cameras[i].name or f"cam{i + 1}"), view)
            command = [TOOL, verb, "--calibration", "calibration.toml"]
            command += ["--fps", str(fps)] if fps else []
            command += ["--keypoints", "keypoints", *options]
            command += [word for kind in ("csv", *outputs) for word in ("--out", f"out.{kind}")]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            self.files = {file.name[4:]: file.read_text() for file in folder.glob("out.*")}
        self.code, self.log = done.returncode, done.stderr
        rows = list(csv.DictReader(self.files.get("csv", "").splitlines()))
        self.quality = list(csv.DictReader(self.files.get("quality.csv", "").splitlines()))
        self.people = np.array([int(row["person"]) for row in rows])
        self.status = np.array([row["status"] for row in rows])
        self.joints, self.sd = columns(rows, NAMES, "xyz"), columns(rows, NAMES, ["sd"])

    @staticmethod
    def write_view(folder, view):
        folder.mkdir(parents=True)
        for frame, people in enumerate(view):
            if people is not None:
                lists = np.round(people, 4).reshape(-1, 75).tolist()
                text = json.dumps({"people": [{"pose_keypoints_2d": p} for p in lists]})
                (folder / f"{frame:06}_keypoints.json").write_text(text)

    def errors(self, truth=None):
        """Per frame, the mean over the limbs' joints in millimetres."""
        truth = motion() if truth is None else truth
        return 1000 * np.linalg.norm(self.joints - truth, axis=2)[:, SCORED].mean(1)


def first_trc_frame(text):
    """Markers in metres."""
    lines = [line.split("\t") for line in text.splitlines()]
    unit = {"m": 1, "cm": 0.01, "mm": 0.001}[lines[2][lines[1].index("Units")]]
    row = next(line for line in lines[5:] if line[0].strip())
    return {n: unit * np.array(row[i:][:3], float) for i, n in enumerate(lines[3]) if i > 1 and n}


def first_bvh_frame(text):
    """The positions of all joints and end sites."""
    hierarchy, frames = text.split("MOTION")
    values = iter(map(float, frames.strip().splitlines()[2].split()))
    stack, points = [np.eye(4)], []
    for word, *rest in filter(None, map(str.split, hierarchy.splitlines())):
        if word == "{":
            stack.append(stack[-1].copy())
        elif word == "}":
            points.append(stack.pop()[:3, 3])
        elif word == "OFFSET":
            stack[-1][:3, 3] += stack[-1][:3, :3] @ np.array(rest, float)
        for channel in rest[1:] if word == "CHANNELS" else []:
            step = next(values) * np.eye(3)["XYZ".index(channel[0])]
            if channel.endswith("position"):
                stack[-1][:3, 3] += stack[-2][:3, :3] @ step
            else:
                turn = Rotation.from_rotvec(np.radians(step)).as_matrix()
                stack[-1][:3, :3] = stack[-1][:3, :3] @ turn
    return np.array(points)
