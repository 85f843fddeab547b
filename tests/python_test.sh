#!/bin/sh
# The Python module against the tool. With MODULE_PYTHON, it tests the one which that interpreter
# has installed, in place of the one built beside the tool.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
if [ -z "${MODULE_PYTHON:-}" ]; then
  [ -d "$build/python/hypersample" ] || { echo "skipped: the module is absent" && exit 77; }
  export PYTHONPATH="$build/python"
fi

"$demo" simulate take >/dev/null
TOOL=$tool "${MODULE_PYTHON:-/usr/bin/python3}" -m pytest -q -rs -p no:cacheprovider "$source/tests/python"
