#!/bin/sh
# Reports of a clean take, a spoilt one and two people, used in a browser with real input events.
# BROWSER=firefox runs it there, and needs geckodriver.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"
browser=${BROWSER:-chromium}
driver=chromedriver
[ "$browser" != firefox ] || driver=geckodriver
if ! command -v $driver >/dev/null || ! /usr/bin/python3 -c 'import selenium'; then
  echo "skipped: $driver or Selenium is absent" && exit 77
fi

"$demo" simulate take >/dev/null
"$source/tests/report/in_browser.py" "$tool" "$browser" "$(command -v $driver)"
