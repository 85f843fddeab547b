#!/usr/bin/env python3
"""Tracks an animal from DeepLabCut's or SLEAP's HDF5 files, one for each camera.

    track_hdf5.py calibration.toml h5/ 30 motion.csv

A file is matched with the camera whose name it contains. The body is learned from the take.
"""

import argparse
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

import hypersample as hs

Points = tuple[list[str], NDArray[np.float64]]  # names; frame, animal, point, x y score


def read_sleap(path: Path) -> Points:
    with h5py.File(path) as file:
        names = [name.decode() for name in file["node_names"]]
        values = np.concatenate([file["tracks"], file["point_scores"][:][:, None]], axis=1)
    values = values.transpose(3, 0, 2, 1)
    values[..., 2] = np.nan_to_num(values[..., 2], nan=1)  # a point that a user placed has no score
    return names, values


def read_deeplabcut(path: Path) -> Points:
    table = pd.read_hdf(path).droplevel("scorer", axis=1)
    table = table.reindex(range(table.index.max() + 1))
    animals = [table]
    if "individuals" in table.columns.names:
        animals = [table[name] for name in table.columns.unique("individuals") if name != "single"]
    names = list(animals[0].columns.unique("bodyparts"))
    columns = pd.MultiIndex.from_product([names, ["x", "y", "likelihood"]])
    values = np.stack([animal.reindex(columns=columns) for animal in animals], axis=1)
    return names, values.reshape(len(table), len(animals), len(names), 3)


def read(path: Path) -> Points:
    with h5py.File(path) as file:
        is_sleap = "tracks" in file and "node_names" in file
    return read_sleap(path) if is_sleap else read_deeplabcut(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calibration", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("fps", type=float)
    parser.add_argument("out", type=Path, nargs="+")
    arguments = parser.parse_args()

    views = {path.stem: read(path) for path in sorted(arguments.folder.glob("*.h5"))}
    if not views:
        parser.error(f"{arguments.folder} holds no .h5 file")
    names = next(iter(views.values()))[0]
    keypoints = {
        camera: values[:, :, [own.index(name) for name in names]]
        for camera, (own, values) in views.items()
    }
    motion = hs.track(
        arguments.calibration, keypoints, layout=names, fps=arguments.fps, out=arguments.out
    )
    print(*motion.diagnosis, sep="\n")


if __name__ == "__main__":
    main()
