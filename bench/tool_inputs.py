"""Simulated inputs for tool.py: stick figures that walk in circles, seen by a ring of cameras.

They share no code with the tracker. The motion repeats every PERIOD frames, so the files of a long
take are hard links to those of its first period. Whatever is already in the folder is reused.
"""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

Array = Any
FPS, PERIOD = 60, 180
PAIRS = ["Eye", "Ear", "Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle"]
FEET = ["BigToe", "SmallToe", "Heel"]
HALPE26 = ["Nose", *(side + name for name in PAIRS for side in "LR"), "Head", "Neck", "Hip"]
HALPE26 += [side + name for name in FEET for side in "LR"]
SKIN, SHIRT, TROUSERS = (125, 150, 205), (60, 60, 170), (110, 60, 30)
# Two joints, a radius in metres and a colour. A side goes in place of the star.
LIMBS = [
    ("*Hip", "*Knee", 0.075, TROUSERS),
    ("*Knee", "*Ankle", 0.055, TROUSERS),
    ("*Heel", "*BigToe", 0.035, TROUSERS),
    ("*Hip", "*Chest", 0.1, SHIRT),
    ("Neck", "*Shoulder", 0.05, SHIRT),
    ("*Shoulder", "*Elbow", 0.048, SHIRT),
    ("*Elbow", "*Hand", 0.036, SKIN),
    ("Neck", "*Ear", 0.04, SKIN),
    ("*Ear", "Crown", 0.06, SKIN),
]


def walker(frame: int, person: int = 0, people: int = 1) -> dict[str, Array]:
    """Joints in metres, with z up."""
    turn = 2 * np.pi * (frame / PERIOD + 0.37 * person)
    left, ahead = -np.array([np.cos(turn), np.sin(turn), 0]), [-np.sin(turn), np.cos(turn), 0]
    axes = np.array([left, ahead, [0, 0, 1]])
    place = 2 * np.pi * person / people
    centre = (people > 1) * 2.2 * np.array([np.cos(place), np.sin(place), 0]) - 0.55 * left

    def hang(length: float, angle: float) -> Array:
        return length * np.array([0, np.sin(angle), -np.cos(angle)])

    own: dict[str, Array] = {"Hip": [0, 0, 0.92], "Neck": [0, 0, 1.46], "Head": [0, 0.01, 1.72]}
    own |= {"Nose": [0, 0.11, 1.6], "Crown": [0, 0.03, 1.67]}
    for side, x in (("L", 1), ("R", -1)):
        swing = x * np.sin(3 * turn)
        hip, shoulder = np.array([0.1 * x, 0, 0.92]), np.array([0.18 * x, 0, 1.41])
        knee = hip + hang(0.43, 0.1 + 0.35 * swing)
        ankle = knee + hang(0.42, 0.35 * swing - 0.3 - 0.3 * x * np.cos(3 * turn))
        elbow = shoulder + hang(0.28, -0.4 * swing) + [0.06 * x, 0, 0]
        forearm = hang(0.25, 0.5 - 0.5 * swing)
        limbs = {"Hip": hip, "Knee": knee, "Ankle": ankle, "Heel": ankle + [0, -0.05, -0.05]}
        limbs |= {"BigToe": ankle + [0, 0.17, -0.05], "SmallToe": ankle + [0.05 * x, 0.14, -0.05]}
        limbs |= {"Shoulder": shoulder, "Elbow": elbow, "Wrist": elbow + forearm}
        limbs |= {"Hand": elbow + 1.4 * forearm, "Chest": np.array([0.06 * x, 0.01, 1.33])}
        limbs |= {"Eye": np.array([0.03 * x, 0.08, 1.63]), "Ear": np.array([0.06 * x, 0, 1.61])}
        own |= {side + name: point for name, point in limbs.items()}
    return {name: centre + np.array(point) @ axes for name, point in own.items()}


@dataclass(frozen=True)
class Take:
    frames: int = 1000
    cameras: int = 3
    people: int = 1
    size: tuple[int, int] = (640, 480)
    outliers: bool = False  # three keypoints in ten, in every other camera

    def camera(self, view: int) -> tuple[Array, Array, Array]:
        """The intrinsic matrix, the rotation and the translation."""
        angle = 0.3 + 2 * np.pi * view / (self.cameras | 1)
        radius = 4 if self.people == 1 else 7.5
        place = np.array([radius * np.cos(angle), radius * np.sin(angle), 1.3 + view % 3 * 0.4])
        ahead = [0, 0, 0.9] - place
        right = np.cross(ahead, [0, 0, 1])
        rotation = np.array([right, np.cross(ahead, right), ahead])
        rotation /= np.linalg.norm(rotation, axis=1, keepdims=True)
        width, height = self.size
        matrix = [[1.3 * height, 0, width / 2], [0, 1.3 * height, height / 2], [0, 0, 1]]
        return np.array(matrix), rotation, -rotation @ place

    def project(self, view: int, points: Array) -> tuple[Array, Array]:
        """Pixels, and pixels per metre."""
        matrix, rotation, translation = self.camera(view)
        seen = (np.array(points) @ rotation.T + translation) @ matrix.T
        return seen[:, :2] / seen[:, 2:], matrix[0, 0] / seen[:, 2]

    def keypoints(self, view: int, frame: int, path: Path) -> None:
        random = np.random.default_rng([view, frame])
        people = []
        for person in random.permutation(self.people):
            joints = walker(frame, person, self.people)
            pixels, scale = self.project(view, [joints[name] for name in HALPE26])
            wild = random.random(len(pixels)) < (0.3 if self.outliers and view % 2 else 0.01)
            pixels += (scale * np.where(wild, 0.4, 0.012))[:, None] * random.normal(size=(26, 2))
            values = np.column_stack([pixels, random.uniform(0.6, 0.95, 26)])
            people.append({"pose_keypoints_2d": values.round(3).ravel().tolist()})
        path.write_text(json.dumps({"version": 1.3, "people": people}))

    def draw(self, view: int, frame: int, canvas: Array) -> Array:
        joints = walker(frame)
        for first, second, radius, colour in LIMBS:
            for side in "LR":
                ends = [joints[name.replace("*", side)] for name in (first, second)]
                pixels, scale = self.project(view, ends)
                start, end = (16 * pixels).astype(int).tolist()
                paint = colour if canvas.ndim == 3 else 255
                cv2.line(canvas, start, end, paint, round(2 * radius * scale[0]), shift=4)
        return canvas

    def masks(self, view: int, frame: int, path: Path) -> None:
        cv2.imwrite(str(path), self.draw(view, frame, np.zeros(self.size[::-1], np.uint8)))

    def scenery(self, view: int) -> Array:
        patches = np.random.default_rng(view).integers((90, 150, 90), (150, 220, 140), (24, 32, 3))
        return cv2.resize(patches.astype(np.uint8), self.size, interpolation=cv2.INTER_CUBIC)

    def images(self, view: int, frame: int, path: Path) -> None:
        grain = np.empty((*self.size[::-1], 3), np.uint8)
        cv2.setRNGSeed(PERIOD * view + frame)
        cv2.randu(grain, (0, 0, 0), (8, 8, 8))
        cv2.imwrite(str(path), cv2.add(self.draw(view, frame, self.scenery(view)), grain))

    def calibration(self) -> str:
        text = ""
        for view in range(self.cameras):
            matrix, rotation, translation = self.camera(view)
            text += f"[cam{view}]\nsize = {list(self.size)}\nmatrix = {matrix.tolist()}\n"
            text += f"distortions = [0.0, 0.0, 0.0, 0.0]\nrotation = {rotation.tolist()}\n"
            text += f"translation = {translation.tolist()}\n"
        return text

    def truth(self) -> str:
        poses = [walker(frame) for frame in range(PERIOD)]
        rows = [",".join(f"{x:.4f}" for name in HALPE26 for x in pose[name]) for pose in poses]
        titles = ",".join(f"{name}_{axis}" for name in HALPE26 for axis in "xyz")
        return "\n".join([titles, *(rows[frame % PERIOD] for frame in range(self.frames)), ""])

    def write(self, root: Path, kind: str) -> Path:
        """Returns a folder with calibration.toml, truth.csv and keypoints, masks or images."""
        scene = root / f"{kind}-{self.cameras}-{self.people}-{self.size[1]}-{self.outliers:d}"
        folder = scene / str(self.frames)
        if (folder / "calibration.toml").exists():
            return folder
        make: Callable[[int, int, Path], None] = getattr(self, kind)
        extension = {"keypoints": "json", "masks": "png", "images": "jpg"}[kind]
        for view in range(self.cameras):
            (folder / kind / f"cam{view}").mkdir(parents=True, exist_ok=True)
            period = [scene / f"{view}-{frame}.{extension}" for frame in range(PERIOD)]
            for frame, path in enumerate(period[: self.frames]):
                if not path.exists():
                    make(view, frame, path)
            for frame in range(self.frames):
                link = f"{folder}/{kind}/cam{view}/{frame:06}.{extension}"
                if not os.path.exists(link):
                    os.link(period[frame % PERIOD], link)
            if kind == "images":
                (folder / "backgrounds").mkdir(exist_ok=True)
                cv2.imwrite(f"{folder}/backgrounds/cam{view}.png", self.scenery(view) + 4)
        (folder / "truth.csv").write_text(self.truth())
        (folder / "calibration.toml").write_text(self.calibration())
        return folder


def write_tables(root: Path, rows: int) -> Path:
    """Returns a folder with 100 features and 45 pose values that follow six wandering angles."""
    folder = root / f"tables-{rows}"
    if not (folder / "poses.csv").exists():
        folder.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(0)
        to_features, to_poses = random.normal(size=(6, 100)), random.normal(size=(6, 45))
        state = np.sin(np.outer(np.arange(rows), random.uniform(0.01, 0.1, 6)))
        features = np.cos(state @ to_features + 1) + 0.2 * random.normal(size=(rows, 100))
        np.savetxt(folder / "features.csv", features, "%.5f", ",")
        np.savetxt(folder / "poses.csv", np.sin(state @ to_poses / 2), "%.5f", ",")
    return folder


def write_clip(root: Path, frames: int) -> Path:
    """Returns a BVH file of a person whose joints all sway."""

    def chain(*joints: tuple[str, str], branches: str = "End Site { OFFSET 0 0 0.1 }") -> str:
        line = "JOINT {} {{ OFFSET {} CHANNELS 3 Zrotation Xrotation Yrotation\n"
        return "".join(line.format(*joint) for joint in joints) + branches + " }\n" * len(joints)

    arms = legs = ""
    for side, x in (("Left", ""), ("Right", "-")):
        arm = [("Arm", f"{x}0.18 0.4 0"), ("ForeArm", f"{x}0.28 0 0"), ("Hand", f"{x}0.25 0 0")]
        leg = [("UpLeg", f"{x}0.1 0 0"), ("Leg", "0 -0.43 0"), ("Foot", "0 -0.42 0")]
        arms += chain(*((side + name, offset) for name, offset in arm))
        legs += chain(*((side + name, offset) for name, offset in leg))
    head = chain(("Neck", "0 0.45 0"), ("Head", "0 0.1 0"), branches="End Site { OFFSET 0 0.2 0 }")
    trunk = chain(("Spine", "0 0.1 0"), branches=head + arms)
    tree = chain(("Hips", "0 0 0"), branches=trunk + legs).replace("JOINT", "ROOT", 1)
    header = f"HIERARCHY\n{tree}MOTION\nFrames: {frames}\nFrame Time: {1 / FPS}"
    rates = np.random.default_rng(0).uniform(0.02, 0.1, 3 * tree.count("CHANNELS"))
    path = root / f"clip-{frames}.bvh"
    angles = 20 * np.sin(np.outer(np.arange(frames), rates))
    np.savetxt(path, angles, "%.3f", header=header, comments="")
    return path
