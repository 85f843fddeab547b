#!/bin/sh
# The demo once it is built: `run.sh BUILD FOLDER` simulates a take in FOLDER and tracks it with the
# programs in BUILD. It fails if an error is above its limit.
set -eu
build=${1:?usage: run.sh BUILD FOLDER}
take=${2:?usage: run.sh BUILD FOLDER}

# track NAME LIMIT_IN_MM OPTION...
track() {
  name=$1
  limit=$2
  shift 2
  printf '\n== Tracking the %s\n' "$name"
  "$build/hypersample" track --calibration "$take/calibration.toml" --fps 60 "$@" \
    --out "$take/from_$name.csv"
  "$build/hypersample_demo" compare "$take/from_$name.csv" "$take/truth.csv" "$limit"
}

printf '\n== Simulating a walk: noisy keypoints with a bystander, and noisy masks\n'
"$build/hypersample_demo" simulate "$take"
track keypoints 15 --keypoints "$take/keypoints" --out "$take/report.html"
track masks 15 --masks "$take/masks" --initial-pose "$take/initial_pose.csv"

cat <<END

== Your own recording
The inputs and results above are in $take. Lay yours out the same way
(docs/formats.md has the details), then run one of:

  "$build/hypersample" track --calibration calibration.toml --fps 60 \\
    --keypoints keypoints --out poses.csv

  "$build/hypersample" track --calibration calibration.toml --fps 60 \\
    --masks masks --initial-pose initial_pose.csv --out poses.csv

== See the result
Open this report in a browser: $take/report.html
END
