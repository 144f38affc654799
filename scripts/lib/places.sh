# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Source lines for the places that a sweep names, where there is debug information.

# places_lines OBJECT FUNCTION OFFSET: print FILE:LINE, and the same for each call that it is inlined
# into. A name that several functions have gets nothing.
places_lines() {
	local tools='' found

	kernel_is_native || tools=aarch64-linux-gnu-
	mapfile -t found < <("${tools}objdump" -t "$1" 2>/dev/null |
		awk -v name="$2" '$NF == name && / F / { print $1, $(NF - 2) }')
	((${#found[@]} == 1)) || return 0
	# A module's addresses count from the start of their section.
	"${tools}addr2line" -i -e "$1" ${4:+-j "${found[0]#* }"} "$(printf '%x' $((0x${found[0]% *} + $3)))" |
		sed '/^??/d; s/ (discriminator .*//'
}

# places_explain [SOURCES]: for each place on standard input, print where it is. The modules of
# EXTERNAL were built from a copy of SOURCES.
places_explain() {
	local place name offset module object lines

	{ grep -aoE '[A-Za-z0-9_.]+\+0x[0-9a-f]+/0x[0-9a-f]+( \[[A-Za-z0-9_]+\])?' || true; } |
		awk '!seen[$0]++' | while read -r place; do
		IFS='+/ []' read -r name offset _ module <<<"$place"
		object=$K_DIR/vmlinux
		[[ ! $module ]] || object=$(find ${EXTERNAL:+"$EXTERNAL"} "$OUT" \
			-name "${module//_/[-_]}.ko" -print -quit)
		lines=$(places_lines "$object" "$name" "$offset" "$module")
		[[ ! ${1:-} ]] || lines=${lines//"$EXTERNAL"/"$1"}
		[[ ! $lines ]] || echo "    ${place%%/*} is at ${lines//$'\n'/$'\n'        inlined at }"
	done
}

# places_show_sweeps [SOURCES]: print each place in the guest's log that a sweep has blamed.
places_show_sweeps() {
	local line

	tr -d '\r' <"$GUEST/console.log" | sed -n 's/.*swguard: \(sweep of .*+0x\)/\1/p' |
		while read -r line; do
			echo "$line"
			places_explain "$@" <<<"$line"
		done
}
