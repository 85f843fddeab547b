#!/usr/bin/python3
"""peers.py KERNELS TAKE: the detector's RIPPER beside Weka's, on one core.

Needs Debian's weka.
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path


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
    print(f"ripper: {own['ripper']:.2f} ms, peer {jrip:.2f} ms, {jrip / own['ripper']:.1f}x")
    print(f"accuracy: RIPPER {own['accuracy']:.1f}%, JRip {accuracy:.1f}%")


if __name__ == "__main__":
    main()
