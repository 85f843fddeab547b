#!/bin/sh
# `hypersample train regressor` and `regress` on a point that circles, with good and bad files.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

train() { "$tool" train regressor "$@" 2>log; }
regress() { "$tool" regress "$@" 2>log; }

# circle NAME ROWS SEED: noisy features, one of them constant, and poses, one of them constant.
circle() {
  awk -v name="$1" -v rows="$2" -v state="$3" '
    function noise() { state = state * 16807 % 2147483647; return state / 2147483647 - 0.5 }
    BEGIN {
      print "a,b,c,d" >(name ".csv")
      print "frame,x,y,z" >(name "_poses.csv")
      for (n = 0; n < rows; ++n) {
        t += 0.1 + 0.02 * noise()
        print cos(t) + 0.4 * noise() "," sin(t) + 0.4 * noise() "," noise() ",7" >(name ".csv")
        print n "," 10 * cos(t) "," 10 * sin(t) ",0.1" >(name "_poses.csv")
      }
    }'
}
circle train 400 1234567
circle test 300 7654321

# score FILE: the mean error in thousandths, and the percentage inside the 95% intervals.
score() {
  paste -d, test_poses.csv "$1" | awk -F, 'NR > 1 {
      error += sqrt(($2 - $5) ^ 2 + ($3 - $6) ^ 2)
      inside += (($2 - $5) ^ 2 <= (1.96 * $8) ^ 2) + (($3 - $6) ^ 2 <= (1.96 * $9) ^ 2)
      if (NF != 11 || $7 != 0.1 || $10 != 0 || /nan|inf/) error = 1e6
    } END { printf "%d %d\n", 1000 * error / 300, 100 * inside / 600 }'
}
# predict MODEL OPTION...: sets `error` and `inside`.
predict() {
  regress --features test.csv --out out.csv --model "$@" || fail "regress $*"
  score out.csv >figures
  read -r error inside <figures
}

train --features train.csv --poses train_poses.csv --out model --out circle.hpp || fail "training"
for filter in paper lds none smooth; do
  predict model --filter $filter --out plot.svg
  [ "$error" -lt 1700 ] || fail "$filter errs by $error"
  [ $((inside >= 90 && inside <= 98)) = 1 ] || fail "$filter covers $inside%"
  if [ $filter = none ]; then unfiltered=$error; fi
done
[ $((10 * error)) -lt $((7 * unfiltered)) ] || fail "the filter only takes $unfiltered to $error"
[ "$(head -n 1 out.csv)" = x,y,z,x_sd,y_sd,z_sd,expert ] || fail "wrong header"
[ "$(grep -c '<polygon' plot.svg)" = 3 ] || fail "the plot lacks a band"
mv out.csv clean.csv

for options in "--training paper --kernel rbf" "--training single" "--start random --seed 3"; do
  # shellcheck disable=SC2086
  train --features train.csv --poses train_poses.csv --out other $options || fail "$options"
  predict other
  [ "$error" -lt "$unfiltered" ] || fail "$options errs by $error"
done
train --features train.csv --poses train_poses.csv --out other --threads 3
cmp model other || fail "threads change the model"

# Tables as users save them.
{ printf 'Second run\r\n\r\n' && sed 's/,/;/g; s/\./,/g; s/$/\r/' test.csv; } >excel.csv
awk -F, '{ print (NR > 1 ? NR : "") "," $4 "," $2 "," $1 "," $3 }' test.csv >reordered.csv
tail -n +2 test.csv >bare.csv
{ echo 0,1,2,3 && cat bare.csv; } >numbered.csv
sed '1a m,m,m,m' test.csv >units.csv
sed '1s/$/,note/; 1!s/$/,checked/' test.csv >notes.csv
sed 's/,/ /g' bare.csv >spaces.csv
sed 's/,/   /g; s/^/  /; s/$/ /; 1s/a/"a"/' test.csv >aligned.csv
for file in excel reordered bare units notes spaces aligned; do
  regress --model model --features $file.csv --out out.csv || fail "$file"
  cmp out.csv clean.csv || fail "$file gives another result"
done
regress --model model --features bare.csv --features test.csv --out out.csv
tail -n 300 out.csv >second.csv
tail -n 300 clean.csv | cmp - second.csv || fail "a sequence depends on the one before"

# Rows in the order of their files' names are paired and filtered by frame, and written as they came.
by_name() { awk '{ print (NR == 1 ? "frame" : "f" NR - 2 ".png") "," $0 }' "$1" | LC_ALL=C sort -t, -k1.2,1r; }
by_name train.csv >named.csv
train --features named.csv --poses train_poses.csv --out other
cmp model other || fail "the order of the rows changes the model"
by_name test.csv >named_test.csv
regress --model model --features named_test.csv --out out.csv
by_name clean.csv | cut -d, -f2- | cmp - out.csv || fail "the order of the rows changes the poses"
sed 's/^f7.png/f700.png/' named.csv >bad.csv
refused "has frame 8 where train_poses.csv has frame 7" train --features bad.csv --poses train_poses.csv
refused "its frames are out of order" train --features named.csv --poses train.csv

# Features unlike any in training are named, and get bands as wide as the motion.
regress --model model --features test.csv --out out.csv
! grep -q outside log || fail "familiar rows are called outside"
awk -F, -v OFS=, 'NR > 201 { $1 *= 6; $2 *= 6 } 1' test.csv >far.csv
regress --model model --features far.csv --out out.csv
grep -q "100 of 300 rows, from row 200 on, are far outside the training data" log || fail "$(cat log)"
awk -F, 'NR > 201 && $4 < 7 { exit 1 }' out.csv || fail "a band is narrow outside the training data"

# Duplicate rows, and the smallest set.
sed 1!p train.csv >twice.csv
sed 1!p train_poses.csv >twice_poses.csv
train --features twice.csv --poses twice_poses.csv --out other || fail "duplicate rows"
predict other --filter none
[ "$error" -lt 2000 ] || fail "duplicate rows err by $error"
circle tiny 10 99999
train --features tiny.csv --poses tiny_poses.csv --out other || fail "ten rows"
for filter in paper lds none smooth; do
  predict other --filter $filter
  [ "$error" -lt 20000 ] || fail "ten rows err by $error with $filter"
done

bad() {
  sed "$2" train.csv >bad.csv
  refused "$1" train --features bad.csv --poses train_poses.csv
}
bad "bad.csv:9: the value in column 1 is missing or NaN" '9s/^[^,]*/NaN/'
bad 'bad.csv:2: "oops" in column 1 is not a number' '2s/^[^,]*/oops/'
bad "bad.csv:9: the value in column 1 is missing or NaN" '9s|^[^,]*|#N/A|'
for separator in ',' ';' '|'; do # a gap in the first row must not pass for a table of one column
  printf 'a,b\n1,\n2,3\n' | tr , "$separator" >two.csv
  refused "two.csv:2: the value in column 2 is missing" train --features two.csv --poses two.csv
done
bad 'bad.csv:2: "#DIV/0!" in column 1 is not a number' '2s|^[^,]*|#DIV/0!|'
bad "bad.csv:3: several rows above this one could be the header" '1a m,s,kg,N'
bad "bad.csv:5: the value in column 4 is beyond 1e15" '5s/7$/1e200/'
bad "bad.csv:7: the row has 3 cells, but the first has 4" '7s/,7$//'
bad "train_poses.csv: has 400 rows, but bad.csv has 399" 3d
bad "every row has the same features" '1!s/.*/1,2,3,4/'
circle tiny 9 99999
refused "at least 10 rows" train --features tiny.csv --poses tiny_poses.csv
refused "--sequences 400: a sequence starts after" \
  train --features train.csv --poses train_poses.csv --sequences 0,400
refused "has 3 columns, but the model has 4" regress --model model --features test_poses.csv
refused 'needs exactly one column "a"' regress --model model --features numbered.csv
refused "is not a regressor model" regress --model test.csv --features test.csv
head -c 2000 model >other
refused "damaged" regress --model other --features test.csv
cp model other
printf 12345678 | dd of=other bs=1 seek=3001 conv=notrunc 2>/dev/null
refused "damaged" regress --model other --features test.csv
echo "hypersample regressor 2" >other
refused "needs a newer hypersample" regress --model other --features test.csv

# A model in the first format, of cos(n / 4), sin(n / 4) and a third feature, still predicts.
printf 'a,b,c\n0.5403,0.8415,1485.969\n' >one.csv
regress --model "$source/tests/formats/version_1/circle.model" --features one.csv --filter none \
  --out out.csv || fail "an old model"
awk -F, 'NR == 2 { near = ($1 - 5.403) ^ 2 + ($2 - 8.415) ^ 2 < 0.01 } END { exit !near }' out.csv ||
  fail "an old model predicts otherwise"

# The exported header predicts the same in single precision, without the heap or exceptions.
cat >embedded.cpp <<'END'
#define EIGEN_NO_MALLOC
#include <cstdio>
#include <hypersample/pipeline/pose_filter.hpp>
#include "circle.hpp"
void* operator new(std::size_t) { std::abort(); }
void* operator new(std::size_t, std::align_val_t) { std::abort(); }
int main() {
  hs::GpPredictor<float, hs::circle_sizes> predictor(hs::circle_mixture);
  hs::PoseFilter<float, hs::circle_sizes.outputs, 6> filter(hs::circle_dynamics);
  decltype(predictor)::Prediction prediction;
  const auto print = [](const auto& pose) { std::printf("%f,%f\n", pose.mean[0], pose.variance[0]); };
  for (float x[4]; std::scanf("%f,%f,%f,%f", x, x + 1, x + 2, x + 3) == 4;) {
    if (predictor.predict(x, prediction)) return 1;
    filter.push(prediction, print);
  }
  filter.finish(print);
}
END
"${CXX:-c++}" -std=c++20 -fno-exceptions -I"$source/include" \
  -isystem "${EIGEN3_INCLUDE_DIR:-/usr/include/eigen3}" embedded.cpp -o embedded
predict model --lag 5
{ echo && ./embedded <bare.csv; } | paste -d, - out.csv | awk -F, '
  NR > 1 && ($1 - $3) ^ 2 + (sqrt($2) - $6) ^ 2 < 1e-4 { ++same } END { exit same != 300 }' ||
  fail "the exported model differs"

# From masks.
"$demo" simulate take >/dev/null
train --masks take/masks --poses take/truth.csv --relative-to LHip --words 20 --out model \
  --save-features trained.csv || fail "masks"
regress --model model --masks take/masks --out out.csv --save-features seen.csv || fail "masks"
cmp trained.csv seen.csv || fail "the stored codebook gives other features"
[ "$(wc -l <out.csv)" = "$(wc -l <take/truth.csv)" ] || fail "not a row per mask"
refused "was trained on --masks" regress --model model --features seen.csv
refused 'has no camera "side"' regress --model model --masks take/masks --camera side

# From images, for which the masks stand in: whole, and cropped by the masks.
find take -name '000*' ! -name '0000[0-2]*' -delete
head -n 31 take/truth.csv >poses.csv
for crop in "" --masks=take/masks; do
  set -- --images take/masks ${crop:+"$crop"}
  same_on_threads bin train "$@" --poses poses.csv --relative-to LHip --words 10 --save-features trained.csv
  same_on_threads csv regress "$@" --model threads1.bin --save-features seen.csv
  cmp trained.csv seen.csv || fail "images give other features than in training"
  [ "$(wc -l <threads1.csv)" = 31 ] || fail "not a row per image"
done
refused "was trained on --masks and --images" regress --model threads1.bin --images take/masks
