"""Cameras, and their files."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._types import File


@dataclass(frozen=True, eq=False)
class Camera:
    """A camera in OpenCV's terms. `rotation` and `translation` take the world to the camera."""

    name: str
    size: tuple[int, int] | None  # width and height; without them, twice the principal point
    matrix: ArrayLike
    rotation: ArrayLike  # a Rodrigues vector, or a matrix
    translation: ArrayLike
    distortions: ArrayLike = ()
    fisheye: bool = False


Calibration: TypeAlias = Union[File, Sequence[Camera]]


def to_native(calibration: Calibration) -> _native.Calibration:
    if isinstance(calibration, (str, os.PathLike)):
        return _native.Calibration.read(calibration)
    cameras = _native.Calibration()
    for camera in calibration:
        size = () if camera.size is None else camera.size
        parts = (size, camera.matrix, camera.distortions, camera.rotation, camera.translation)
        cameras.add(camera.name, [np.ravel(part).tolist() for part in parts], camera.fisheye)
    return cameras


def from_native(cameras: _native.Calibration) -> list[Camera]:
    return [Camera(*fields) for fields in cameras.fields()]


def read_calibration(path: File) -> list[Camera]:
    """Reads any of the tool's formats."""
    return from_native(to_native(path))


def write_calibration(path: File, cameras: Sequence[Camera]) -> None:
    """Writes the TOML that Pose2Sim and Anipose read."""
    to_native(cameras).write(path)
