#!/bin/sh
# `hypersample calibrate` from plain videos, with the pose network's real weights.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
skip_without_shared
mkdir videos
ln -s "$shared"/data/takes/balance/videos/cam0[123].mp4 videos

if ! "$tool" calibrate --images videos --frames 0:70 --out found.toml 2>log; then
  if grep -q 'weights\.sh' log; then echo "skipped: the pose network is absent" && exit 77; fi
  fail refused
fi
[ "$(grep -c '^size = \[ 108[08], 1920 \]' found.toml)" -eq 3 ] || fail "not the videos' sizes"
# The cameras' own calibration has focal lengths of 1680 pixels.
sed -n 's/.*focal length \([0-9]*\) pixels.*miss by \([0-9.]*\) mm.*/\1 \2/p' log |
  awk '{ print; good += $1 > 1350 && $1 < 2100 && $2 < 20 } END { exit good != 3 }' || fail "inaccurate"
