#!/usr/bin/env python3
"""Prints the CPU time of tracking from plain video, beside that of looking at every image.

    cost.py BUILD IMAGES [OPTION...]    the options are those of `track`, such as --calibration
"""

import os
import subprocess
import sys
import tempfile


def run(*command: str) -> tuple[float, float, str]:
    """CPU seconds, megabytes at the peak, and the output."""
    child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    output = child.stdout.read() if child.stdout else ""
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(output)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output


def main() -> None:
    build, images, *options = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        options += ["--images", images, "--threads", "1", "--out", f"{folder}/motion.trc"]
        ours, memory, _ = run(f"{build}/hypersample", "track", *options)
    plain, _, output = run(f"{build}/hypersample_video_bench", images)
    per_image = 1000 / int(output)
    print(
        f"{ours * per_image:.1f} ms an image against {plain * per_image:.1f}: "
        f"{ours / plain:.2f}; {memory:.0f} MB"
    )


if __name__ == "__main__":
    main()
