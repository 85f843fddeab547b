#!/bin/sh
# `hypersample track --out x.html --out x.mp4`. tests/report checks what is in such files.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
ffmpeg=$(command -v ffmpeg) || exit 77

"$demo" simulate take >/dev/null
find take -name '000*' ! -name '0000[0-1]*' -delete

# track OPTION...
track() {
  rm -rf out
  mkdir out
  "$tool" track --calibration take/calibration.toml --fps 60 \
    --keypoints take/keypoints --out out/poses.csv --out out/report.HTML "$@" 2>log
}

track || fail "no report"
grep -q '"keypoint layout: halpe26"' out/report.HTML || fail "the report lacks the diagnosis"
grep -q '"observations": "[^"]' out/report.HTML || fail "the report lacks the keypoints"
mv out/poses.csv with_report.csv
"$tool" track --calibration take/calibration.toml --fps 60 --keypoints take/keypoints \
  --out alone.csv 2>log
cmp with_report.csv alone.csv || fail "the report changes the poses"

track --people all --online || fail "no report of everybody"
grep -q '"number": 0, "poses": "[^"]' out/report.HTML || fail "the report lacks the person"

track --masks take/masks --out out/overlay.mp4 || fail "no video"
frames=$("$ffmpeg" -v error -i out/overlay.mp4 -f framecrc - | grep -c '^0,')
[ "$frames" -eq 20 ] || fail "the video has $frames frames"

# The table fits within the limit on a file's size, and the video does not.
rm out/*
if (ulimit -f 50 && "$tool" track --calibration take/calibration.toml --fps 60 --masks take/masks \
  --keypoints take/keypoints --out out/poses.csv --out out/overlay.mp4 2>log); then
  fail "a video that could not be written was accepted"
fi
grep -q "overlay.mp4: cannot be written" log || fail "the message does not name the video"
[ -z "$(ls -A out)" ] || fail "some outputs appeared without the video"
