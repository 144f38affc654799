# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# The recipes in a page of the manual. Each sh block is one, and what it prints must match the
# "expect" comments that follow it.

# manual_extract PAGE: go to a fresh directory, and write NN-TITLE.sh and NN-TITLE.expect there.
manual_extract() {
	rm -rf /tmp/recipes
	mkdir /tmp/recipes
	cd /tmp/recipes || exit
	awk '
		/^## / { title = substr($0, 4); gsub(/[^A-Za-z]+/, "_", title); sub(/_$/, "", title) }
		/^```sh$/ { file = sprintf("%02d-%s", ++n, title); inside = 1; next }
		/^```$/ { inside = 0 }
		inside { print >(file ".sh") }
		sub(/^<!-- expect: /, "") { sub(/ -->$/, ""); print >(file ".expect") }' "$1"
}

# manual_run NN-TITLE
manual_run() {
	sh -e "$1.sh" >"$1.out" 2>&1 || { cat "$1.out" && false; }
	while read -r pattern; do
		expect + "$pattern" "$1.out"
	done <"$1.expect"
}
