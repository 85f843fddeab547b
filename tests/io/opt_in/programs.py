"""Loads a.trc, a.c3d or a.bvh in the program named by the last argument. See programs.sh."""

import csv
import sys

import numpy as np

with open("a.csv") as table:
    ROWS = list(csv.DictReader(table))
NAMES = [title[:-2] for title in ROWS[0] if title.endswith("_x")]
CELLS = [[[row[f"{name}_{axis}"] or "nan" for axis in "xyz"] for name in NAMES] for row in ROWS]
JOINTS = np.array(CELLS, float)
FPS = int(ROWS[1]["frame"]) / float(ROWS[1]["time"])
POSED = np.flatnonzero(~np.isnan(JOINTS[:, 0, 0]))
STAY = JOINTS[POSED[0] : POSED[-1] + 1]


def check(what, found, expected, limit):
    assert np.isnan(found[np.isnan(expected)]).all(), f"{what}: a gap is filled"
    assert np.isnan(found[~np.isnan(expected)]).mean() < 0.2, f"{what}: too many gaps"
    error = np.nanmax(np.linalg.norm(found - expected, axis=-1))
    gaps = np.isnan(expected[:, 0, 0]).sum()
    print(f"{what}: {len(found)} frames, {gaps} gaps, largest difference {1000 * error:.4f} mm")
    assert error < limit


def in_opensim():
    import opensim

    markers = opensim.TimeSeriesTableVec3("a.trc")
    columns = [NAMES.index(name) for name in markers.getColumnLabels()]
    assert markers.getTableMetaDataAsString("Units") == "m"
    rows = np.rint(FPS * np.array(markers.getIndependentColumn())).astype(int)
    assert set(rows) <= set(POSED) and len(rows) > 0.8 * len(POSED)
    joints = JOINTS[rows][:, columns]
    flat = markers.flatten()  # owns the matrix
    found = flat.getMatrix().to_numpy().reshape(joints.shape)
    check(f"OpenSim {opensim.GetVersion()}", found, joints[..., [1, 2, 0]], 1e-6)
    scaling = opensim.MarkerData("a.trc")  # the Scale tool's own, older reader
    assert (scaling.getNumFrames(), scaling.getNumMarkers()) == joints.shape[:2]


def in_ezc3d():
    import ezc3d

    file = ezc3d.c3d("a.c3d")
    point = file["parameters"]["POINT"]
    columns = [NAMES.index(name) for name in point["LABELS"]["value"]]
    assert point["UNITS"]["value"] == ["mm"] and file["header"]["points"]["first_frame"] == POSED[0]
    assert np.isclose(point["RATE"]["value"][0], FPS)
    found = file["data"]["points"][:3].T / 1000
    check(f"ezc3d {ezc3d.__version__}", found, STAY[:, columns], 1e-5)


def in_blender():
    import bpy
    from io_anim_bvh import import_bvh

    import_bvh.open = lambda path, mode: open(path)  # 3.4 asks for mode rU, which Python dropped
    bpy.ops.import_anim.bvh(filepath="a.bvh", update_scene_fps=True)
    rig, scene = bpy.context.object, bpy.context.scene
    assert np.isclose(scene.render.fps / scene.render.fps_base, FPS)
    found = []
    for frame in range(len(STAY)):
        scene.frame_set(frame + 1)
        found.append([rig.matrix_world @ rig.pose.bones[name].head for name in NAMES])
    # Blender turns y up to z up: from the calibration's x y z, to y -x z.
    found = np.array(found)[..., [1, 0, 2]] * [-1, 1, 1]
    version = f"Blender {bpy.app.version_string}"
    # The file has the final bone lengths, which earlier rows of the CSV may lack.
    check(f"{version}, against the last pose", found[-1:], STAY[-1:], 2e-3)
    print(f"mean over the take {1000 * np.nanmean(np.linalg.norm(found - STAY, axis=-1)):.2f} mm")


globals()[f"in_{sys.argv[-1]}"]()
