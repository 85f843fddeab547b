"""Tracking as the frames arrive."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _native
from ._cameras import Calibration, to_native
from ._poses import Angles
from ._types import STATUSES, Axis, File, Floats, Layout, Status


class Estimate(NamedTuple):
    """One frame, in the calibration's frame and unit. The arrays of a lost frame are NaN."""

    status: Status
    joints: Floats  # joint, axis
    covariances: Floats  # joint, axis, axis
    sd: Floats
    hint: str  # the likely cause, if somebody is in view but no frame has been tracked yet


class Tracker:
    """The library's keypoint tracker. Unlike `track`, it takes the cameras as they are.

    `unit` is the calibration's, in metres. Giving `up` says that the floor passes through the
    origin, which tells a lone camera the person's distance.
    """

    def __init__(
        self,
        calibration: Calibration,
        layout: Layout,
        *,
        body: File | None = None,
        unit: float = 1.0,
        up: Axis | None = None,
        seed: int = 0,
    ) -> None:
        points = _native.layout_points(layout) if isinstance(layout, str) else list(layout)
        self._live = _native.Live(to_native(calibration), points, body, unit, up, seed)
        self.names: list[str] = self._live.joint_names()

    def update(self, time: float, keypoints: ArrayLike | Sequence[ArrayLike]) -> Estimate:
        """`time` is in seconds and must rise.

        Each camera's keypoints have the shape (points, 2 or 3) or (people, points, 2 or 3), or
        are empty.
        """
        status, joints, covariances, sd, hint = self._live.update(time, keypoints)
        return Estimate(STATUSES[status], joints, covariances, sd, hint)

    def angles(self) -> Angles:
        """Those of the last frame."""
        return Angles(*self._live.angles())
