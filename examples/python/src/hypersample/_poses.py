"""What tracking and detection return."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._cameras import Camera, from_native
from ._types import STATUSES, Files, Floats, listed


class Poses:
    """The rows of the pose CSV, as arrays: one row for each person in each frame.

    Lengths are in the calibration's frame and unit. The joints of a lost row are NaN.
    """

    def __init__(self, run: _native.Run) -> None:
        self._run = run
        frame, time, person, status, joints, covariances, sd = run.rows()
        self.names: list[str] = run.joint_names()
        self.frame: NDArray[np.int32] = frame
        self.time: Floats = time  # seconds
        self.person: NDArray[np.int32] = person
        self.status: NDArray[np.str_] = np.array(STATUSES)[status]
        self.joints: Floats = joints  # row, joint, axis
        self.covariances: Floats = covariances  # row, joint, axis, axis
        self.sd: Floats = sd  # row, joint; about 95% of true joints lie within 1.7 times this
        self.diagnosis: list[str] = run.lines()  # what the tool would have printed

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, name: str) -> Floats:
        """One joint in every row."""
        return _column(self.joints, self.names, name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)} rows of {len(self.names)} joints>"


@dataclass(frozen=True, eq=False)
class Angles:
    """The columns of the angles CSV: degrees, or lengths for a slide. NaN if not seen."""

    names: list[str]
    values: Floats  # the last axis is the angle
    sd: Floats

    def __getitem__(self, name: str) -> Floats:
        return _column(self.values, self.names, name, axis=-1)


class Motion(Poses):
    @cached_property
    def angles(self) -> Angles:
        return Angles(*self._run.angles())

    @property
    def cameras(self) -> list[Camera]:
        """As they were used: corrected, or found from the person."""
        return from_native(self._run.cameras())

    def write(self, out: Files) -> None:
        """Writes .csv, .angles.csv, .quality.csv, .trc, .c3d, .bvh or .mot, as the tool does."""
        self._run.write(listed(out))


class Detections(Poses):
    @cached_property
    def score(self) -> Floats:
        """From 0 to 1 in each row: how sure it is that somebody is there."""
        return np.array(self._run.scores())


def _column(values: Floats, names: list[str], name: str, axis: int = 1) -> Floats:
    if name not in names:
        raise KeyError(f"{name} is not one of {', '.join(names)}")
    column: Floats = np.take(values, names.index(name), axis)
    return column
