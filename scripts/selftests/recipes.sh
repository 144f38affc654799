#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run the recipes of docs/perf.md as they are written: each sh block, in order. What it prints
# must match the "expect" comments that follow it.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/tap.sh"

rm -rf recipes
mkdir recipes
cd recipes || exit
awk '
	/^## / { title = substr($0, 4); gsub(/[^A-Za-z]+/, "_", title) }
	/^```sh$/ { file = sprintf("%02d-%s", ++n, title); inside = 1; next }
	/^```$/ { inside = 0 }
	inside { print >(file ".sh") }
	sub(/^<!-- expect: /, "") { sub(/ -->$/, ""); print >(file ".expect") }' /tests/perf.md

run_recipe() {
	sh -e "$1.sh" >"$1.out" 2>&1 || { cat "$1.out" && false; }
	while read -r pattern; do
		expect + "$pattern" "$1.out"
	done <"$1.expect"
}

/tests/fire
echo '-*' >/sys/kernel/debug/swguard/probes
/tests/fire cgroup 2
set -- *.sh
echo "1..$(($# + 1))"
for recipe; do
	tap_case "${recipe%.sh}" run_recipe "${recipe%.sh}"
done
/tests/fire cgroup 1
recipe=$(echo ./*cgroup.sh)
tap_case cgroup_v1 run_recipe "${recipe%.sh}"
echo '-*' >/sys/kernel/debug/swguard/probes
