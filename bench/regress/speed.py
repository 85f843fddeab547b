#!/usr/bin/python3
"""Times the regressor beside scikit-learn, on one core: speed.py TOOL [PART...].

The parts are likelihood, predict, gate and growth. It builds speed.cpp with $CXX.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402
from sklearn.cluster import KMeans  # noqa: E402
from sklearn.gaussian_process import GaussianProcessRegressor, kernels  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
POSER = ROOT.parent / "shared/data/poser"
Array = NDArray[np.float64]
RANDOM = np.random.default_rng(0)


def least_time(call: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def ours(program: Path, task: str, x: Array, y: Array) -> list[float]:
    command = [str(word) for word in (program, task, *x.shape, y.shape[1])]
    output = subprocess.check_output(command, input=x.tobytes() + y.tobytes())
    return [float(word) for word in output.split()]


def process(rows: int, inputs: int) -> tuple[Array, Array, GaussianProcessRegressor]:
    x, y = RANDOM.normal(size=(rows, inputs)), RANDOM.normal(size=(rows, 45))
    y -= y.mean(axis=0)
    kernel = kernels.RBF(np.full(inputs, inputs**0.5)) + kernels.WhiteKernel(0.1)
    return x, y, GaussianProcessRegressor(kernel, optimizer=None).fit(x, y)


def likelihood(program: Path) -> None:
    for rows, inputs in (100, 100), (100, 300), (500, 100), (500, 300):
        x, y, peer = process(rows, inputs)
        seconds, floor, _ = ours(program, "likelihood", x, y)
        theirs = least_time(lambda: peer.log_marginal_likelihood(peer.kernel_.theta, True), 2)
        print(f"likelihood N {rows} D {inputs}: {1e3 * seconds:.3f} ms,"
              f" {seconds / floor:.2f} x the floor, {theirs / seconds:.0f} x scikit-learn")


def predict(program: Path) -> None:
    x, y, peer = process(100, 100)
    point = np.full((1, 100), 0.5)
    seconds, mean = ours(program, "predict", x, y)
    assert abs(mean - peer.predict(point)[0, 0]) < 1e-7
    theirs = least_time(lambda: peer.predict(point, return_std=True), 300)
    print(f"prediction: {1e6 * seconds:.1f} us, {theirs / seconds:.0f} x scikit-learn")


def gate(program: Path) -> None:
    """On Poser. The peer gets more and more epochs, until it reaches our objective."""
    x = np.loadtxt(POSER / "train_features.csv", delimiter=",")
    x = (x - x.mean(axis=0)) / np.sqrt(x.var(axis=0).mean())
    poses = np.loadtxt(POSER / "train_pose.csv", delimiter=",")
    labels = KMeans(19, n_init=1, random_state=0).fit_predict(poses)
    seconds, target = ours(program, "gate", x, labels[:, None].astype(float))
    for epochs in 10, 20, 40, 60, 90, 135, 200, 300, 450:
        peer = LogisticRegression(penalty="elasticnet", solver="saga", C=1 / 4, l1_ratio=1 / 4,
                                  tol=0, max_iter=epochs, random_state=0)
        theirs = least_time(lambda: peer.fit(x, labels), 1)
        loss = -np.log(peer.predict_proba(x)[np.arange(len(x)), labels]).sum()
        objective = loss + np.abs(peer.coef_).sum() + 1.5 * np.square(peer.coef_).sum()
        print(f"gate: {1e3 * seconds:.0f} ms to {target:.1f}; saga {theirs:.2f} s to"
              f" {objective:.1f}: {theirs / seconds:.0f} x")
        if objective <= target:
            break


def growth(tool: str, folder: Path) -> None:
    """On 100 noisy features and 45 outputs of a smooth path in six dimensions."""
    phases = np.arange(20000)[:, None] * RANDOM.uniform(0.01, 0.1, 6)
    x = np.tanh(np.sin(phases) @ RANDOM.normal(size=(6, 100)))
    x += 0.2 * RANDOM.normal(size=x.shape)
    y = np.sin(np.sin(phases) @ RANDOM.normal(size=(6, 45)))
    for rows in 2000, 20000:
        np.savetxt(folder / "x.csv", x[:rows], "%.5g", ",")
        np.savetxt(folder / "y.csv", y[:rows], "%.5g", ",")
        usage = subprocess.run(
            ["/usr/bin/time", "-f", "%U s, %M kB", tool, "train", "regressor", "--features",
             folder / "x.csv", "--poses", folder / "y.csv", "--out", folder / "model"],
            check=True, capture_output=True, text=True).stderr
        print(f"training on {rows} rows: {usage.splitlines()[-1]}")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    warnings.simplefilter("ignore")
    parts = sys.argv[2:] or ["likelihood", "predict", "gate", "growth"]
    with tempfile.TemporaryDirectory() as name:
        program = Path(name) / "speed"
        for part in likelihood, predict, gate:
            if part.__name__ not in parts:
                continue
            if not program.exists():
                subprocess.run(
                    [*os.environ.get("CXX", "c++").split(), "-std=c++20", "-O2", "-DNDEBUG",
                     "-march=native", "-fno-math-errno", f"-I{ROOT}/include",
                     "-I/usr/include/eigen3", ROOT / "bench/regress/speed.cpp", "-o", program],
                    check=True)
            part(program)
        if "growth" in parts:
            growth(sys.argv[1], Path(name))


if __name__ == "__main__":
    main()
