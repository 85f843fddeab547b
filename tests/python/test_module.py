import dataclasses
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest

import hypersample as hs

SOURCE = Path(__file__).resolve().parents[2]
EXAMPLE = SOURCE / "examples/python/track_hdf5.py"
MOUSE = SOURCE.parent / "shared/data/mouse"
FORMATS = [".csv", ".angles.csv", ".quality.csv", ".trc", ".c3d", ".bvh", ".mot"]


def assert_is_table(poses, path):
    table = pd.read_csv(path)
    assert list(table.status) == list(poses.status)
    np.testing.assert_array_equal(table[["frame", "person"]], np.c_[poses.frame, poses.person])
    np.testing.assert_allclose(poses.time, table.time, atol=1e-6)
    for k, name in enumerate(poses.names):
        columns = table[[f"{name}_{axis}" for axis in "xyz"]]
        np.testing.assert_allclose(poses[name], columns, rtol=1e-5, atol=1e-6)
        np.testing.assert_allclose(poses.sd[:, k], table[f"{name}_sd"], rtol=6e-3)


@pytest.fixture(scope="module")
def motion(calibration, keypoints):
    return hs.track(calibration, keypoints, fps=60)


def test_a_take_of_arrays_gives_the_tools_numbers_and_files(motion, take, tool, tmp_path):
    (tmp_path / "ours").mkdir()
    outputs = [f"--out={tmp_path}/walk{extension}" for extension in FORMATS]
    inputs = ["--calibration", take / "calibration.toml", "--keypoints", take / "keypoints"]
    said = tool("track", *inputs, "--fps", 60, *outputs)
    assert_is_table(motion, tmp_path / "walk.csv")
    np.testing.assert_allclose(np.einsum("fjaa->fj", motion.covariances), motion.sd**2, rtol=1e-5)
    angles = pd.read_csv(tmp_path / "walk.angles.csv")
    np.testing.assert_allclose(motion.angles.values, angles[motion.angles.names], atol=6e-4)
    deviations = angles[[name + "_sd" for name in motion.angles.names]]
    np.testing.assert_allclose(motion.angles.sd, deviations, atol=6e-4)
    assert np.ptp(motion.angles["LKnee_flexion"]) > 20
    assert motion.diagnosis[-1] == said.splitlines()[-1]

    motion.write([tmp_path / f"ours/walk{extension}" for extension in FORMATS])
    for extension in FORMATS:
        name = "walk" + extension
        assert (tmp_path / "ours" / name).read_bytes() == (tmp_path / name).read_bytes(), name


def test_files_and_any_type_or_order_of_array_agree(motion, take, calibration, keypoints):
    cameras = hs.read_calibration(calibration)
    wide = np.zeros((3, 480, 2, 26, 3), ">f8")
    wide[:, ::2] = keypoints
    for given in (
        take / "keypoints",
        np.asfortranarray(keypoints, np.float32),
        keypoints.astype(np.longdouble),
        wide[:, ::2],
        keypoints.tolist(),
        {camera.name: view for camera, view in reversed(list(zip(cameras, keypoints)))},
    ):
        np.testing.assert_array_equal(hs.track(calibration, given, fps=60).joints, motion.joints)
    from_cameras = hs.track(cameras, keypoints, fps=60)
    np.testing.assert_allclose(from_cameras.joints, motion.joints, atol=1e-3)
    halves = hs.track(cameras, keypoints.astype(np.float16), fps=60)
    assert np.abs(halves.joints - motion.joints).mean() < 0.002


def test_cameras_project_as_opencv_does(motion, keypoints, tmp_path):
    hs.write_calibration(tmp_path / "again.toml", motion.cameras)
    for c, view in zip(hs.read_calibration(tmp_path / "again.toml"), keypoints):
        wrists = motion["LWrist"]
        seen = cv2.projectPoints(wrists, c.rotation, c.translation, c.matrix, c.distortions)
        misses = np.nanmin(np.linalg.norm(view[:, :, 9, :2] - seen[0], axis=-1), axis=1)
        assert np.median(misses) < 6


def test_several_people_and_a_range_of_frames(calibration, keypoints, tmp_path):
    pair = np.concatenate([keypoints[:, :90], keypoints[:, 150:]], axis=2)
    out = tmp_path / "all.csv"
    everybody = hs.track(calibration, pair, fps=60, people="all", frames=range(20, 90), out=out)
    assert set(everybody.person) == {0, 1} and set(everybody.frame) == set(range(20, 90))
    assert_is_table(everybody, out)


def test_masks_as_arrays(take, calibration, tool, tmp_path):
    folders = sorted((take / "masks").iterdir())
    masks = [[cv2.imread(str(file), 0) for file in sorted(own.iterdir())[:12]] for own in folders]
    inputs = ["--calibration", calibration, "--masks", take / "masks", "--fps", 60, "--frames=:12"]
    start = take / "initial_pose.csv"
    tool("track", *inputs, "--initial-pose", start, "--out", tmp_path / "masks.csv")
    motion = hs.track(calibration, masks=masks, fps=60, initial_pose=start)
    assert_is_table(motion, tmp_path / "masks.csv")


def test_live_updates_follow_the_truth_in_any_unit(take, calibration, keypoints):
    truth = pd.read_csv(take / "truth.csv")[["LWrist_x", "LWrist_y", "LWrist_z"]].to_numpy()
    cameras = hs.read_calibration(calibration)
    in_mm = [dataclasses.replace(c, translation=1000 * c.translation) for c in cameras]
    for tracker, unit in (hs.Tracker(cameras, "halpe26"), 1), (
        hs.Tracker(in_mm, "HALPE26", unit=0.001),
        0.001,
    ):
        assert np.isnan(tracker.angles().values).all()
        estimates = [tracker.update(k / 60, keypoints[:, k]) for k in range(240)]
        assert {estimate.status for estimate in estimates} == {"tracked"}
        wrists = unit * np.array([e.joints[tracker.names.index("LWrist")] for e in estimates])
        assert np.linalg.norm(wrists - truth, axis=1).mean() < 0.02
        assert -10 < tracker.angles()["LKnee_flexion"] < 90
        gone = tracker.update(9, [[], [], []])
        assert gone.status == "lost" and np.isnan(gone.joints).all()
        with pytest.raises(hs.Error, match="the time is not after the last frame's"):
            tracker.update(1, keypoints[:, 0])


def test_detections_are_the_tools(take, calibration, keypoints, tmp_path):
    found = hs.detect(calibration, keypoints[:, ::60], fps=1, out=tmp_path / "found.csv")
    assert_is_table(found, tmp_path / "found.csv")
    assert set(found.frame) == {0, 1, 2, 3} and len(found.score) == len(found)
    hips = pd.read_csv(take / "truth.csv")[["Hip_x", "Hip_y", "Hip_z"]].to_numpy()[::60]
    for frame, hip in enumerate(hips):
        assert np.linalg.norm(found["Hip"][found.frame == frame] - hip, axis=1).min() < 0.05
    nobody = hs.detect(images=np.full((96, 128, 3), 90, np.uint8))
    assert list(nobody.status) == ["lost"]


def test_calibration_is_the_tools(take, calibration, keypoints, tool, tmp_path):
    inputs = ["--keypoints", take / "keypoints", "--lenses", calibration, "--fps", 60]
    tool("calibrate", *inputs, "--out", tmp_path / "rig.toml")
    views = {f"cam{k + 1}": view for k, view in enumerate(keypoints)}
    rig = hs.calibrate(views, lenses=calibration, fps=60)
    assert len(rig.cameras) == 3 and any("degrees" in line for line in rig.diagnosis)
    for ours, theirs in zip(rig.cameras, hs.read_calibration(tmp_path / "rig.toml")):
        np.testing.assert_allclose(ours.rotation, theirs.rotation, atol=1e-9)
        np.testing.assert_allclose(ours.translation, theirs.translation, atol=1e-9)


def test_the_regressor_is_the_tools(tool, tmp_path):
    phase = np.arange(150)[:, None] / 7
    poses = np.c_[np.sin(phase), np.cos(2 * phase)]
    noise = np.random.default_rng(0).normal(0, 0.02, (150, 2))
    features = np.c_[np.sin(phase), np.cos(phase)] + noise
    for name, table in ("features", features), ("poses", poses):
        np.savetxt(tmp_path / f"{name}.csv", table, delimiter=",")
    given = ["--features", tmp_path / "features.csv", "--sequences", 80]
    tool("train", "regressor", *given, "--poses", tmp_path / "poses.csv", "--out", tmp_path / "a")
    tool("regress", *given, "--model", tmp_path / "a", "--out", tmp_path / "out.csv")
    hs.Regressor.train(np.asfortranarray(features), poses, [80]).write(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    model = hs.Regressor.read(tmp_path / "a")
    found = model.predict(features, [80])
    theirs = np.loadtxt(tmp_path / "out.csv", delimiter=",")
    np.testing.assert_allclose(np.c_[found.poses, found.sd], theirs[:, :4], rtol=1e-2, atol=1e-5)
    assert model.predict(features + 50).outside.all() and not found.outside.any()
    features[7, 0] = np.nan
    with pytest.raises(hs.Error, match="row 7: a feature is missing"):
        model.predict(features)


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda c, k: dict(fps=None), "do not tell their rate: give `fps`"),
        (lambda c, k: dict(fps=-1), "`fps`: -1 is not a number from"),
        (lambda c, k: dict(up="north"), "north is not one of"),
        (lambda c, k: dict(keypoints=k[:2]), "there are 2 arrays for the cameras cam1, cam2, cam3"),
        (lambda c, k: dict(keypoints=k[..., :1]), "keypoints[cam1]: expected the shape"),
        (lambda c, k: dict(keypoints=k[:, :0]), "keypoints[cam1]: expected the shape"),
        (lambda c, k: dict(keypoints=k[:, :, :, :7]), "has 7 points per person"),
        (lambda c, k: dict(keypoints=k * np.nan), "there is nobody"),
        (lambda c, k: dict(keypoints="no--such"), "no--such: cannot be read"),
        (lambda c, k: dict(layout=["a", "b"]), "has 26 points, but the layout names 2"),
        (lambda c, k: dict(calibration=[]), "there are no cameras"),
        (lambda c, k: dict(calibration=[c[0], c[0], c[1]]), "another camera is also named"),
        (lambda c, k: dict(calibration=[dataclasses.replace(c[0], matrix=[1])]), "matrix has 1"),
        (lambda c, k: dict(out="walk.xyz"), "walk.xyz: `out` takes"),
    ],
)
def test_bad_input_raises_our_message(calibration, keypoints, change, message):
    given = dict(calibration=calibration, keypoints=keypoints, fps=60)
    with pytest.raises(hs.Error, match=re.escape(message)):
        hs.track(**given | change(hs.read_calibration(calibration), keypoints))


def test_no_input_is_overwritten(calibration, keypoints, take):
    motion = hs.track(calibration, keypoints[:, :20], fps=60, initial_pose=take / "truth.csv")
    with pytest.raises(hs.Error, match="truth.csv"):
        motion.write(take / "truth.csv")


def test_threads_run_together_and_a_signal_interrupts(motion, calibration, keypoints):
    """The thread that sends the signal can only run while the call has released the GIL."""
    results = []

    def interrupt():
        results.append(hs.track(calibration, keypoints, fps=60))
        os.kill(os.getpid(), signal.SIGINT)

    long = np.tile(np.concatenate([keypoints, keypoints[:, ::-1]], axis=1), (1, 100, 1, 1, 1))
    with pytest.raises(KeyboardInterrupt) as caught:
        threading.Timer(0.3, interrupt).start()
        hs.track(calibration, long.astype(np.float32), fps=60, threads=1)
    assert "native.run" in str(caught.traceback[-1])
    np.testing.assert_array_equal(results[0].joints, motion.joints)


def test_the_example_reads_deeplabcut_hdf5(motion, calibration, keypoints, tmp_path):
    names = hs._native.layout_points("halpe26")
    titles = ["scorer", "individuals", "bodyparts", "coords"]
    levels = [["net"], ["a", "b"], names, ["x", "y", "likelihood"]]
    for k, view in enumerate(keypoints):
        columns = pd.MultiIndex.from_product(levels, names=titles)
        table = pd.DataFrame(view.reshape(240, -1), columns=columns)
        table.to_hdf(tmp_path / f"cam{k + 1}DLC_resnet50.h5", key="df_with_missing", format="table")
    out = tmp_path / "walk.csv"
    subprocess.run([sys.executable, EXAMPLE, calibration, tmp_path, "60", out], check=True)
    assert_is_table(motion, out)


@pytest.mark.skipif(not MOUSE.exists(), reason="../shared is absent")
def test_the_example_tracks_sleaps_mouse_as_the_tool_does_its_csv(tool, tmp_path):
    calibration, ours, theirs = MOUSE / "calibration.toml", tmp_path / "a.csv", tmp_path / "b.csv"
    subprocess.run([sys.executable, EXAMPLE, calibration, MOUSE / "h5", "30", ours], check=True)
    inputs = ["--calibration", calibration, "--keypoints", MOUSE / "csv", "--fps", 30]
    tool("track", *inputs, "--out", theirs)
    apart = pd.read_csv(ours).filter(regex="_[xyz]$") - pd.read_csv(theirs).filter(regex="_[xyz]$")
    assert apart.shape == (120, 45) and np.abs(apart.to_numpy()).mean() < 0.2
