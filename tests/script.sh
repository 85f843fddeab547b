# shellcheck shell=sh disable=SC2034 # the scripts use these variables
# The start of every shell test, which is given the tool's path. It moves to an empty folder that is
# removed at the end.
set -eu
build=$(cd "$(dirname "$1")" && pwd)
tool=$build/$(basename "$1")
demo=$build/hypersample_demo
source=$(cd "$(dirname "$0")/.." && pwd)
shared=$source/../shared
export PYTHONDONTWRITEBYTECODE=1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

skip_without_shared() { [ -d "$shared/data" ] || { echo "skipped: ../shared is absent" && exit 77; }; }

# The file `log` is for the tool's last messages.
fail() {
  echo "$*"
  [ ! -f log ] || cat log
  exit 1
}

# refused MESSAGE COMMAND...: the command fails with that message in `log`, and writes nothing.
refused() {
  message=$1
  shift
  if "$@" --out refused.csv; then fail "accepted: $*"; fi
  grep -qF -- "$message" log || fail "no '$message' from: $*"
  [ ! -e refused.csv ] || fail "an output was left by: $*"
}

# same_on_threads EXTENSION COMMAND...: three threads write the bytes that one does.
same_on_threads() {
  extension=$1
  shift
  for threads in 1 3; do
    "$@" --threads $threads --out "threads$threads.$extension" || fail "refused: $*"
  done
  cmp "threads1.$extension" "threads3.$extension" || fail "threads change the result of: $*"
}
