#!/usr/bin/python3
"""peers.py KERNELS TAKE: the detector's learners beside scikit-learn and Weka, on one core.

Needs Debian's python3-sklearn and weka.
"""

import importlib
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def sklearn_em(folder: Path) -> float:
    points = importlib.import_module("numpy").loadtxt(folder / "points.txt")
    mixture = importlib.import_module("sklearn.mixture").GaussianMixture
    warnings.simplefilter("ignore")  # it is stopped before it converges

    def run(iterations: int) -> float:
        model = mixture(8, max_iter=iterations, tol=0, random_state=0)
        return milliseconds(lambda: model.fit(points))

    run(1)
    return (run(45) - run(5)) / 40


def weka(classifier: str, folder: Path) -> tuple[float, float]:
    """The whole process's CPU time, and the percentage of test examples that it gets right."""
    command = ["java", "-XX:+UseSerialGC", "-cp", "/usr/share/java/weka.jar"]
    command += [f"weka.classifiers.rules.{classifier}", "-o", "-v"]
    command += ["-t", str(folder / "train.arff"), "-T", str(folder / "test.arff")]
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    lines = subprocess.check_output(command, text=True).splitlines()
    seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    correct = next(line for line in lines if line.startswith("Correctly Classified"))
    return 1000 * seconds, float(correct.split()[-2])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        own = json.loads(subprocess.check_output([*sys.argv[1:3], name]))
        jrip, accuracy = weka("JRip", folder)
        jrip -= weka("ZeroR", folder)[0]  # starting Java and reading the files
        peers = {"em": sklearn_em(folder), "ripper": jrip}
    for kernel, peer in peers.items():
        print(f"{kernel}: {own[kernel]:.2f} ms, peer {peer:.2f} ms, {peer / own[kernel]:.1f}x")
    print(f"accuracy: RIPPER {own['accuracy']:.1f}%, JRip {accuracy:.1f}%")


if __name__ == "__main__":
    main()
