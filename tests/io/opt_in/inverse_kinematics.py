"""Compares the tool's MOT with OpenSim's inverse kinematics on a take's true joints.

    PYTHON tests/io/opt_in/inverse_kinematics.py TOOL SETUP TAKE...

PYTHON has opensim, as for programs.sh. SETUP holds Pose2Sim's simple model, and its markers and
set-ups for HALPE-26. A take has y up and is in metres, at 60 Hz. The tool's TRC goes through the
same inverse kinematics, and so does one with a late entry and lost frames.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import opensim

TOOL, SETUP, *TAKES = (Path(argument).resolve() for argument in sys.argv[1:])
CURVES = "hip_flexion hip_adduction hip_rotation knee_angle ankle_angle elbow_flex".split()


def track(take, keypoints):
    inputs = ["--calibration", take / "calibration.toml", "--keypoints", keypoints, "--fps", "60"]
    outputs = ["--out", "ours.trc", "--out", "ours.mot"]
    subprocess.run([TOOL, "track", *inputs, *outputs], check=True, capture_output=True)


def write_truth(take):
    truth = np.genfromtxt(take / "truth.csv", delimiter=",", names=True)
    names = [title[:-2] for title in truth.dtype.names if title.endswith("_x")]
    table = opensim.TimeSeriesTableVec3()
    table.setColumnLabels(names)
    table.addTableMetaDataString("DataRate", "60")
    table.addTableMetaDataString("Units", "m")
    for row in truth:
        points = [opensim.Vec3(*(row[f"{name}_{axis}"] for axis in "xyz")) for name in names]
        table.appendRow(row["frame"] / 60, opensim.RowVectorVec3(points))
    opensim.TRCFileAdapter.write(table, "truth.trc")
    return {name: np.stack([truth[f"{name}_{axis}"] for axis in "xyz"], 1) for name in names}


def scaled_model(joints):
    """By the mean distances between markers, as Pose2Sim does."""
    model = opensim.Model(str(SETUP / "Model_Pose2Sim_simple.osim"))
    model.set_MarkerSet(opensim.MarkerSet(str(SETUP / "Markers_Halpe26.xml")))
    state = model.initSystem()
    generic = {m.getName(): m.getLocationInGround(state).to_numpy() for m in model.getMarkerSet()}

    def ratio(a, b):
        length = np.linalg.norm(joints[a] - joints[b], axis=1).mean()
        return length / np.linalg.norm(generic[a] - generic[b])

    scales = opensim.ScaleSet()
    for each in ElementTree.parse(SETUP / "Scaling_Setup_Pose2Sim_Halpe26.xml").iter("Measurement"):
        factor = np.mean([ratio(*pair.text.split()) for pair in each.iter("markers")])
        for body in each.iter("BodyScale"):
            scale = opensim.Scale()
            scale.setSegmentName(body.get("name"))
            scale.setScaleFactors(opensim.Vec3(factor))
            scale.setApply(True)
            scales.cloneAndAppend(scale)
    model.scale(state, scales, True)
    return model


def solve(model, markers, locked_toes):
    for side in "rl":
        model.getCoordinateSet().get(f"mtp_angle_{side}").set_locked(locked_toes)
    model.printToXML("model.osim")
    setup = ElementTree.parse(SETUP / "IK_Setup_Pose2Sim_Halpe26.xml")
    files = {"model_file": "model.osim", "marker_file": markers, "output_motion_file": "ik.mot"}
    for key, value in {**files, "time_range": "-Inf Inf", "report_errors": "false"}.items():
        setup.find(f".//{key}").text = value
    setup.write("setup.xml")
    assert opensim.InverseKinematicsTool("setup.xml").run()
    return curves(model, "ik.mot")


def curves(model, path):
    """Curve, side, frame."""
    table = opensim.TimeSeriesTable(path)
    assert all(model.getCoordinateSet().contains(name) for name in table.getColumnLabels())
    assert opensim.Storage(path).isInDegrees()
    names = [[f"{curve}_{side}" for side in "rl"] for curve in CURVES]
    return np.array([[table.getDependentColumn(n).to_numpy() for n in pair] for pair in names])


def check_gaps(take, model):
    shutil.copytree(take / "keypoints", "gaps", dirs_exist_ok=True)
    for camera in Path("gaps").iterdir():
        frames = sorted(camera.iterdir())
        for path in frames[:10] + frames[30:60]:
            path.write_text('{"people": []}')
    track(take, "gaps")
    found = solve(model, "ours.trc", False)
    assert np.isfinite(found).all() and found.shape == curves(model, "ours.mot").shape
    print(f"{take.name} with gaps: {found.shape[2]} of {len(frames)} frames solved")


def main():
    opensim.Logger.setLevelString("error")
    differences = {}
    for take in TAKES:
        model = scaled_model(write_truth(take))
        track(take, take / "keypoints")
        for toes, locked in (("free", False), ("locked", True)):
            truth = solve(model, "truth.trc", locked)
            ours = {"MOT": curves(model, "ours.mot"), "TRC": solve(model, "ours.trc", locked)}
            for kind, found in ours.items():
                differences.setdefault(f"{kind}, toes {toes}", []).append(found - truth)
    check_gaps(take, model)
    print(" " * 26, *CURVES)
    for title, takes in differences.items():
        spreads = np.concatenate([each.std(2) for each in takes], 1)
        offsets = np.concatenate([each.mean(2) for each in takes], 1)
        rms = np.sqrt(np.mean(spreads**2, 1))
        for name, row in (("RMS", rms), ("worst", spreads.max(1)), ("offset", offsets.mean(1))):
            print(f"{title:18} {name:7}", *(f"{v:{len(c)}.1f}" for c, v in zip(CURVES, row)))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
