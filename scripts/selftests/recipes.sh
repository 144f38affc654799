#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run the recipes of docs/perf.md as they are written.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/tap.sh"
. "$(dirname "$0")/manual.sh"

manual_extract /tests/perf.md
/tests/fire
echo '-*' >/sys/kernel/debug/swguard/probes
/tests/fire cgroup 2
set -- *.sh
echo "1..$(($# + 1))"
for recipe; do
	tap_case "${recipe%.sh}" manual_run "${recipe%.sh}"
done
/tests/fire cgroup 1
recipe=$(echo ./*cgroup.sh)
tap_case cgroup_v1 manual_run "${recipe%.sh}"
echo '-*' >/sys/kernel/debug/swguard/probes
