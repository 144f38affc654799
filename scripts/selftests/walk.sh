#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run the walk of docs/reentry.md as it is written.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/tap.sh"
. "$(dirname "$0")/manual.sh"

manual_extract /tests/reentry.md
set -- *.sh
echo "1..$#"
for recipe; do
	tap_case "${recipe%.sh}" manual_run "${recipe%.sh}"
done
