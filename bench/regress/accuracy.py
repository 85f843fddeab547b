#!/usr/bin/python3
"""The tables and the plot of docs/results/regression.md: accuracy.py TOOL TAKES WORK [PART...].

The parts are toy, poser, takes and command. TAKES holds the rendered suite. WORK keeps the features
between runs, and gets four_functions.png.
"""

import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

POSER = Path(__file__).resolve().parents[3] / "shared/data/poser"
Array = NDArray[np.float64]
Sequences = list[tuple[Array, Array]]  # features and poses
Split = tuple[Sequences, Sequences]  # to train on, and to test on
FILTERS = {"none": "--filter none", "smooth": "", "lag 10": "--lag 10", "paper": "--filter paper",
           "lds": "--filter lds"}
FEATURES = {"Shape contexts": ("shape-context", ["masks"]), "HMAX, masks": ("hmax", ["masks"]),
            "SIFT": ("sift", ["masks", "images"]), "HMAX, images": ("hmax", ["masks", "images"])}
LIMBS = "Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle"
if len(sys.argv) < 4:
    sys.exit(__doc__)
TOOL, TAKES, WORK = (Path(word).resolve() for word in sys.argv[1:4])


def run(*words: object) -> None:
    subprocess.run([TOOL, *map(str, words)], check=True, cwd=WORK, stderr=subprocess.DEVNULL)


def joined(sequences: Sequences) -> tuple[Array, Array]:
    return np.vstack([x for x, _ in sequences]), np.vstack([y for _, y in sequences])


def saved(sequences: Sequences, name: str) -> list[str]:
    np.savetxt(WORK / name, joined(sequences)[0], "%.7g", ",")
    starts = np.cumsum([0] + [len(x) for x, _ in sequences[:-1]])
    return ["--features", name, "--sequences", ",".join(map(str, starts))]


def train(sequences: Sequences, *options: str) -> None:
    np.savetxt(WORK / "poses.csv", joined(sequences)[1], "%.7g", ",")
    run("train", "regressor", *saved(sequences, "train.csv"), "--poses", "poses.csv",
        "--out", "model", *options)


def regress(sequences: Sequences, options: str) -> tuple[Array, Array, Array]:
    """Means, standard deviations and experts."""
    run("regress", "--model", "model", *saved(sequences, "test.csv"), "--out", "out.csv",
        *options.split())
    table = np.loadtxt(WORK / "out.csv", delimiter=",")
    outputs = table.shape[1] // 2
    return table[:, :outputs], table[:, outputs:-1], table[:, -1]


def joint_errors(poses: Array, truth: Array) -> Array:
    errors: Array = np.linalg.norm((poses - truth).reshape(len(truth), -1, 3), axis=2).mean(axis=1)
    return errors


def mean_pose_errors(split: Split) -> Array:
    """Of ignoring the features: what any regressor has to beat."""
    return joint_errors(joined(split[0])[1].mean(axis=0), joined(split[1])[1])


def kernel_regression(split: Split, width: float) -> Array:
    (x, y), (test_x, truth) = joined(split[0]), joined(split[1])
    distances = cdist(test_x, x, "sqeuclidean")
    nearest = distances.min(axis=1, keepdims=True)
    weights = np.exp((nearest - distances) / (width * np.median(nearest)))
    return joint_errors(weights @ y / weights.sum(axis=1, keepdims=True), truth)


def report(name: str, splits: list[Split], rivals: bool = True) -> float:
    """Prints mean errors and coverages, and returns the default filter's error over none's."""
    rows: dict[str, list[Array]] = {}
    for training, test in splits:
        truth = joined(test)[1]
        rows.setdefault("mean pose", []).append(mean_pose_errors((training, test)))
        train(training)
        for title, options in FILTERS.items():
            mean, sd, _ = regress(test, options)
            rows.setdefault(title, []).append(joint_errors(mean, truth))
            inside = (np.abs(mean - truth) <= 1.96 * sd)[:, sd[0] > 0]
            rows.setdefault(f"{title} %", []).append(100 * inside.mean(axis=1))
        if rivals:
            train(training, "--training", "single")
            rows.setdefault("single GP", []).append(
                joint_errors(regress(test, FILTERS["none"])[0], truth))
    # This rival gets the width that suits the test rows best.
    rows["kernel regression"] = min(
        ([kernel_regression(split, width) for split in splits] for width in (0.1, 0.2, 0.4, 0.8)),
        key=lambda errors: float(np.concatenate(errors).mean()))
    means = {title: float(np.concatenate(values).mean()) for title, values in rows.items()}
    print(name, "|", " | ".join(f"{title} {mean:.2f}" for title, mean in means.items()), flush=True)
    if len(splits) > 1:
        for title in "smooth", "kernel regression":
            print(" ", title, "per split:", *(f"{errors.mean():.2f}" for errors in rows[title]))
    return means["smooth"] / means["none"]


def poser() -> list[float]:
    starts = [100, 336, 405, 471, 954, 1531, 1769]
    x, y = (np.split(np.loadtxt(POSER / name, delimiter=","), starts)
            for name in ("train_features.csv", "train_pose.csv"))
    every = list(zip(x, y))
    return [report("Poser", [(every[:k] + every[k + 1:], [every[k]]) for k in range(8)])]


def limb_joints(table: Path) -> Array:
    """Per frame, 12 joints in millimetres from the hip."""
    columns: Any = np.genfromtxt(table, delimiter=",", names=True)

    def joint(name: str) -> Array:
        return np.stack([columns[f"{name}_{axis}"] for axis in "xyz"], axis=1)

    return np.stack([1000 * (joint(side + name) - joint("Hip")) for name in LIMBS for side in "LR"],
                    axis=1)


def views(descriptor: str, folders: list[str]) -> Sequences:
    """Every camera of three takes, with 12 joints in its frame, in millimetres from the hip."""
    poses, inputs = [], []
    for take in (TAKES / name for name in ("walk", "walk_turn", "punch")):
        cameras = tomllib.loads((take / "calibration.toml").read_text())
        for camera in "cam01", "cam02", "cam03", "cam04":
            turn = Rotation.from_rotvec(cameras[camera]["rotation"]).as_matrix()
            poses.append((limb_joints(take / "truth.csv") @ turn.T).reshape(-1, 36))
            np.savetxt(WORK / f"{take.name}_{camera}.csv", poses[-1], "%.7g", ",")
            inputs += [f"--poses={take.name}_{camera}.csv"]
            inputs += [f"--{folder}={take / folder / camera}" for folder in folders]
    features = WORK / f"{descriptor}_{folders[-1]}.csv"
    if not features.exists():
        run("train", "regressor", *inputs, "--descriptor", descriptor, "--training", "shared",
            "--sweeps", 0, "--out", "model", "--save-features", features)
    ends = np.cumsum([len(y) for y in poses[:-1]])
    return list(zip(np.split(np.loadtxt(features, delimiter=","), ends), poses))


def takes() -> list[float]:
    ratios = []
    for name, (descriptor, folders) in FEATURES.items():
        every = views(descriptor, folders)
        chunks: Split = ([], [])
        for n, (x, y) in enumerate(every):
            for k, chunk in enumerate(zip(np.array_split(x, 4), np.array_split(y, 4))):
                chunks[k == (n + n // 4) % 4].append(chunk)
        ratios.append(report(f"{name}, chunks", [chunks]))
        ratios.append(report(f"{name}, new take", [(every[4:], every[:4])], rivals=False))
    return ratios


def command() -> list[float]:
    """The manual's two commands on masks, from one take to another."""
    for old, new in ("walk_turn", "walk"), ("walk", "walk_turn"):
        run("train", "regressor", "--masks", TAKES / old / "masks", "--poses",
            TAKES / old / "truth.csv", "--relative-to", "Hip", "--out", "model")
        run("regress", "--model", "model", "--masks", TAKES / new / "masks", "--out", "out.csv")
        seen, truth = (limb_joints(TAKES / take / "truth.csv") for take in (old, new))
        regressed = joint_errors(limb_joints(WORK / "out.csv"), truth).mean()
        print(f"{old} to {new} | smooth {regressed:.0f}"
              f" | mean pose {joint_errors(seen.mean(axis=0), truth).mean():.0f}")
    return []


def toy() -> list[float]:
    random = np.random.default_rng(0)
    first, length, sd = np.array([[0, 35, 45, 80], [15, 25, 35, 20], [7, 7, 4, 2]])
    k = random.integers(0, 4, 400)
    x = first[k] + length[k] * random.random(400)
    y = np.choose(k, [x * x / 4 - 40, x / 2 + 20 - (x - 18) ** 2 / 16, 0.008 * (x - 60) ** 3 - 70,
                      -np.sin(x / 4) - 6]) + sd[k] * random.normal(size=400)
    grid = np.linspace(0, 100, 400)[:, None]
    figure, panels = plt.subplots(1, 2, figsize=(9, 3), sharey=True, layout="tight")
    for panel, title, sweeps in zip(panels, ("k-means start", "After Gibbs sampling"), ("0", "40")):
        train([(x[:, None], y[:, None])], "--sweeps", sweeps)
        # Alone in its sequence, a row gets its heaviest expert from the printed filter.
        mean, _, expert = regress([(row[None], row[None]) for row in grid], FILTERS["paper"])
        centre, spread, _ = regress([(grid, grid)], FILTERS["none"])
        panel.fill_between(grid[:, 0], *(centre + [-1.96, 1.96] * spread).T, color="0.88")
        panel.plot(x, y, "k.", markersize=2)
        panel.scatter(grid, mean, c=expert, s=5, cmap="tab10", vmin=0, vmax=10, zorder=3)
        panel.set(title=title, ylim=(-110, 70))
    figure.savefig(WORK / "four_functions.png", dpi=90)
    return []


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    every = toy, poser, takes, command
    parts = [part for part in every if part.__name__ in sys.argv[4:]]
    if ratios := [ratio for part in parts or every for ratio in part()]:
        print(f"filtered over unfiltered: geometric mean {np.exp(np.log(ratios).mean()):.3f},"
              f" worst {max(ratios):.3f}")


if __name__ == "__main__":
    main()
