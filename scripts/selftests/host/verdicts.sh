# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running scripts/conform in a test case, for guests.sh and for "make lab".

# conform STATUS ARGS...: leaves its output in $WORK/verdict, and its errors in $WORK/messages.
conform() {
	local status=0

	"$TOP/scripts/conform" "${@:2}" >"$WORK/verdict" 2>"$WORK/messages" || status=$?
	cat "$WORK/messages" "$WORK/verdict"
	((status == $1)) || die "exit status $status, not $1"
}

specimen_design() {
	sed -n 's/^ \* Design: //p' "$1"
}

# The rule that a specimen is named for, and no other, must call it broken. A sound one that has a
# design must be measured to have just that.
conform_catches() {
	local name=${1##*/} design

	design=$(specimen_design "$1")
	case $name:$design in
	sound*:)
		conform 0 --guard "$1"
		expect 11 '^[a-zA-Z-]+ +ok$' "$WORK/verdict"
		;;
	sound*)
		conform 0 --guard "$1" --design auto
		grep -qxF "measured design of file: $design" "$WORK/verdict"
		expect 4 '^(resched|interrupted|preempted|migrated) +ok$' "$WORK/verdict"
		;;
	crash.c: | hang.c:)
		LIMIT=60 conform 1 --guard "$1"
		expect 1 '^refuse +BROKEN' "$WORK/verdict"
		;;
	*)
		conform 1 --guard "$1" ${design:+--design "$design"}
		expect 1 "^${name%%_*} +BROKEN" "$WORK/verdict"
		expect 1 BROKEN "$WORK/verdict"
		;;
	esac
}
