#!/bin/sh
# The tool works from the files that earlier releases stored: see formats/README.md.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
stored=$source/tests/formats/version_1

for filter in smooth paper lds none; do
  "$tool" regress --model "$stored/regressor.model" --masks "$stored/masks" --filter $filter \
    --out now.csv 2>log || fail "the stored regressor was refused"
  paste -d, "$stored/regressed_$filter.csv" now.csv | awk -F, 'NR > 1 {
      for (k = 1; k <= NF / 2; ++k) if (!(($k - $(k + NF / 2)) ^ 2 < 1e-8)) differs = 1
    } END { exit differs || NR != 5 }' || fail "the stored regressor predicts otherwise with $filter"
done

"$demo" simulate take >/dev/null
"$tool" track --calibration take/calibration.toml --keypoints take/keypoints --fps 60 \
  --body "$stored/body.toml" --out poses.csv 2>log || fail "the stored body was refused"
"$demo" compare poses.csv take/truth.csv 12

"$tool" detect --images "$stored/masks/000020.png" --model "$stored/detector.bin" --out found.csv 2>log ||
  fail "the stored detector was refused"
