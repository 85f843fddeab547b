"""The demo's take, in the working folder, and the tool as the oracle."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def take():
    return Path("take").resolve()


@pytest.fixture(scope="session")
def calibration(take):
    return take / "calibration.toml"


@pytest.fixture(scope="session")
def keypoints(take):
    """camera, frame, person, point, x y score; NaN where a view has fewer than two people."""
    values = np.full((3, 240, 2, 26, 3), np.nan)
    for view, folder in enumerate(sorted((take / "keypoints").iterdir())):
        for frame, file in enumerate(sorted(folder.iterdir())):
            for k, person in enumerate(json.loads(file.read_text())["people"]):
                values[view, frame, k] = np.reshape(person["pose_keypoints_2d"], (26, 3))
    return values


@pytest.fixture(scope="session")
def tool():
    def run(*words):
        command = [os.environ["TOOL"], *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    return run
