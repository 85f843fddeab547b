#!/bin/sh
# `hypersample track --out x.html --out x.mp4`. tests/report checks what is in such files.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
ffmpeg=$(command -v ffmpeg) || exit 77

"$demo" simulate take >/dev/null
find take -name '000*' ! -name '0000[0-1]*' -delete

# track SEARCH_PATH OPTION...
track() {
  programs=$1
  shift
  rm -rf out
  mkdir out
  env PATH="$programs" "$tool" track --calibration take/calibration.toml --fps 60 \
    --keypoints take/keypoints --out out/poses.csv --out out/report.HTML "$@" 2>log
}

track "$PATH" || fail "no report"
grep -q '"keypoint layout: halpe26"' out/report.HTML || fail "the report lacks the diagnosis"
grep -q '"observations": "[^"]' out/report.HTML || fail "the report lacks the keypoints"
mv out/poses.csv with_report.csv
"$tool" track --calibration take/calibration.toml --fps 60 --keypoints take/keypoints \
  --out alone.csv 2>log
cmp with_report.csv alone.csv || fail "the report changes the poses"

track "$PATH" --people all --online || fail "no report of everybody"
grep -q '"number": 0, "poses": "[^"]' out/report.HTML || fail "the report lacks the person"

track "$PATH" --masks take/masks --out out/overlay.mp4 || fail "no video"
frames=$("$ffmpeg" -v error -i out/overlay.mp4 -f framecrc - | grep -c '^0,')
[ "$frames" -eq 20 ] || fail "the video has $frames frames"

# refuses CAUSE SEARCH_PATH
refuses() {
  if track "$2" --out out/overlay.mp4; then fail "accepted, although: $1"; fi
  grep -q "overlay.mp4: $1" log || fail "the message is not: $1"
  [ -z "$(ls -A out)" ] || fail "some outputs appeared without the video"
}
mkdir programs
refuses "writing it needs the program ffmpeg" "$folder/programs"
printf '#!/bin/sh\necho "Unknown encoder" >&2\nexit 1\n' >programs/ffmpeg
chmod +x programs/ffmpeg
refuses "ffmpeg could not write it: Unknown encoder" "$folder/programs"
