"""3D articulated pose from calibrated cameras. docs/python.md is the manual."""

from ._cameras import Camera, read_calibration, write_calibration
from ._commands import Rig, calibrate, detect, track
from ._live import Estimate, Tracker
from ._native import Error
from ._native import version as __version__
from ._poses import Angles, Detections, Motion, Poses
from ._regressor import Prediction, Regressor

__all__ = [
    "Angles",
    "Camera",
    "Detections",
    "Error",
    "Estimate",
    "Motion",
    "Poses",
    "Prediction",
    "Regressor",
    "Rig",
    "Tracker",
    "__version__",
    "calibrate",
    "detect",
    "read_calibration",
    "track",
    "write_calibration",
]
