#!/usr/bin/python3
"""Times the regressor on one core: speed.py TOOL [PART...].

The parts are likelihood, predict and growth. It builds speed.cpp with $CXX. The peer is only as
strong as NumPy's BLAS, so run this with a Python that has OpenBLAS or MKL.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
from numpy.typing import NDArray  # noqa: E402
from scipy.linalg import blas, lapack  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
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


def problem(rows: int, inputs: int) -> tuple[Array, Array]:
    x, y = RANDOM.normal(size=(rows, inputs)), RANDOM.normal(size=(rows, 45))
    return x, y - y.mean(axis=0)


def lapack_likelihood(x: Array, y: Array) -> tuple[float, Array]:
    """Minus the log likelihood and its gradient, by the library's algebra at speed.cpp's point."""
    (rows, outputs), noise = y.shape, 0.1
    z = x / np.sqrt(x.shape[1])
    half = np.einsum("ij,ij->i", z, z) / 2
    kernel = z @ z.T
    kernel -= half
    kernel -= half[:, None]
    np.exp(kernel, out=kernel)
    factor = kernel.copy().T
    factor.flat[::rows + 1] += noise
    factor = lapack.dpotrf(factor, lower=True, overwrite_a=True)[0]
    log_determinant = 2 * np.log(factor.diagonal()).sum()
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0]  # its lower half
    solved = blas.dsymm(1, inverse, y, lower=True)
    amplitudes = np.einsum("ij,ij->j", solved, y) / rows
    slope = blas.dsyrk(1, solved / np.sqrt(amplitudes), -outputs, inverse, lower=True,
                       overwrite_c=True)
    by_noise = -noise / 2 * slope.trace()
    slope *= kernel.T
    sums = slope.sum(axis=0) + slope.sum(axis=1)
    by_scale = 2 * np.einsum("ij,ij->j", z, slope @ z) - sums @ (z * z)
    constant = rows * (1 + np.log(2 * np.pi))
    value = (rows * np.log(amplitudes).sum() + outputs * (log_determinant + constant)) / 2
    return value, np.append(-by_scale, by_noise)


def likelihood(program: Path) -> None:
    for rows, inputs in (100, 100), (100, 300), (500, 100), (500, 300):
        x, y = problem(rows, inputs)
        seconds, *results = ours(program, "likelihood", x, y)
        np.testing.assert_allclose(results, np.append(*lapack_likelihood(x, y)), 1e-6, 1e-6)
        theirs = least_time(lambda: lapack_likelihood(x, y), 10000 // rows)
        print(f"likelihood N {rows} D {inputs}: {1e3 * seconds:.3f} ms,"
              f" LAPACK {1e3 * theirs:.3f} ms: {theirs / seconds:.1f} x")


def predict(program: Path) -> None:
    print(f"prediction: {1e6 * ours(program, 'predict', *problem(100, 100))[0]:.1f} us")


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
    parts = sys.argv[2:] or ["likelihood", "predict", "growth"]
    with tempfile.TemporaryDirectory() as name:
        program = Path(name) / "speed"
        for part in likelihood, predict:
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
