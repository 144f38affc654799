# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=sh
# TAP for shell tests. A case is a command, run with -e; its output shows only if it fails.

tap_count=0
TAP_LOG=/tmp/case.log

# tap_case NAME COMMAND...
tap_case() {
	tap_count=$((tap_count + 1))
	tap_name=$1
	shift
	(
		set -e
		"$@"
	) >"$TAP_LOG" 2>&1
	case $? in
	0) echo "ok $tap_count $tap_name" ;;
	4) echo "ok $tap_count $tap_name # SKIP $(tail -n 1 "$TAP_LOG")" ;;
	*)
		# Unlike sed, awk ends an unfinished last line, which would swallow the result.
		tail -n 40 "$TAP_LOG" | awk '{ print "# " $0 }'
		echo "not ok $tap_count $tap_name"
		;;
	esac
}

# in_fresh_directory COMMAND...: with WORK naming a directory that goes when the case ends.
in_fresh_directory() {
	WORK=$(mktemp -d)
	trap 'rm -rf "$WORK"' EXIT
	"$@"
}

skip() {
	echo "$*"
	exit 4
}

# kernel_lacks FEATURE: by the compile probe TRY_FEATURE.
kernel_lacks() {
	grep -q "no HAVE_$1 " /tests/features.h
}

needs_own_events() {
	grep -q ' __ksymtab_trace_add_event_call$' /proc/kallsyms ||
		skip "this kernel lets no module add an event"
}

# expect COUNT PATTERN FILE: that many lines match; or, with a COUNT of +, any at all.
expect() {
	found=$(grep -Ec -- "$2" "$3") || true
	[ "$found" = "$1" ] || { [ "$1" = + ] && [ "$found" != 0 ]; } && return
	head -n 30 "$3"
	echo "expected $1 lines like '$2', found $found"
	return 1
}
