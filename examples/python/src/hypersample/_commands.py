"""The tool's commands. Each keyword is the option of that name: see docs/options.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias, Union

import numpy as np

from ._cameras import Calibration, Camera, from_native
from ._poses import Detections, Motion
from ._run import run
from ._types import Axis, File, Files, Layout, Unit, Views, listed

Sizes: TypeAlias = Union[tuple[int, int], Sequence[tuple[int, int]]]


def track(
    calibration: Calibration | None = None,
    keypoints: Views | None = None,
    *,
    masks: Views | None = None,
    images: Views | None = None,
    backgrounds: Views | None = None,
    fps: float | None = None,
    layout: Layout | None = None,
    out: Files = (),
    up: Axis | None = None,
    unit: Unit | None = None,
    body: File | None = None,
    initial_pose: File | None = None,
    frames: range | None = None,
    people: Literal["main", "all"] | None = None,
    person: int | None = None,
    method: Literal["joint", "paper", "printed", "sir", "apf"] | None = None,
    online: bool = False,
    rigid: bool = False,
    keep_calibration: bool = False,
    lenses: File | None = None,
    size: Sizes | None = None,
    focal: float | None = None,
    height: float | None = None,
    weights: File | None = None,
    save_body: File | None = None,
    save_keypoints: File | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Motion:
    """Follows a subject through a whole take. Without a calibration, it finds one first.

    A camera's keypoints have the shape (frames, points, 2 or 3) or (frames, people, points, 2 or
    3): x and y in pixels, and perhaps a score. A point with a NaN is missing. Its masks have the
    shape (frames, height, width), and its images (frames, height, width, 3), in RGB.
    """
    options = dict(locals(), out=listed(out), size=_sizes(size))
    inputs = {kind: options.pop(kind) for kind in ("keypoints", "masks", "images", "backgrounds")}
    return Motion(run("track", inputs=inputs, **options))


def detect(
    calibration: Calibration | None = None,
    keypoints: Views | None = None,
    *,
    masks: Views | None = None,
    images: Views | None = None,
    fps: float | None = None,
    layout: Layout | None = None,
    out: Files = (),
    up: Axis | None = None,
    unit: Unit | None = None,
    floor: float | None = None,
    no_floor: bool = False,
    focal: float | None = None,
    camera_height: float | None = None,
    threshold: float | None = None,
    method: str | None = None,
    model: File | None = None,
    weights: File | None = None,
    seed: int | None = None,
    threads: int | None = None,
) -> Detections:
    """Finds people's poses in each frame alone, from one of the inputs that `track` takes.

    Without a calibration, `images` is photos: a file, a folder, or arrays of (height, width, 3).
    """
    if calibration is None and isinstance(images, (np.ndarray, list, tuple)):
        images = [np.asarray(one)[None] for one in ([images] if _is_photo(images) else images)]
    options = dict(locals(), out=listed(out))
    inputs = {kind: options.pop(kind) for kind in ("keypoints", "masks", "images")}
    return Detections(run("detect", inputs=inputs, **options))


@dataclass(frozen=True)
class Rig:
    cameras: list[Camera]  # in metres, with the floor at z = 0 and +Z up
    diagnosis: list[str]  # with each camera's uncertainty and time offset


def calibrate(
    keypoints: Views | None = None,
    *,
    images: Views | None = None,
    fps: float | None = None,
    layout: Layout | None = None,
    out: File | None = None,
    lenses: File | None = None,
    size: Sizes | None = None,
    focal: float | None = None,
    height: float | None = None,
    frames: range | None = None,
    weights: File | None = None,
    save_keypoints: File | None = None,
    threads: int | None = None,
) -> Rig:
    """Calibrates cameras from a person who moves about. The inputs are as for `track`."""
    options = dict(locals(), size=_sizes(size))
    inputs = {kind: options.pop(kind) for kind in ("keypoints", "images")}
    done = run("calibrate", None, inputs, **options)
    return Rig(from_native(done.cameras()), done.lines())


def _sizes(size: Sizes | None) -> list[str]:
    return [] if size is None else [f"{w}x{h}" for w, h in np.reshape(size, (-1, 2))]


def _is_photo(images: object) -> bool:
    return isinstance(images, np.ndarray) and images.ndim < 4
