#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The scripts that judge a user's own code in a guest: scripts/conform, and make test EXT=. Runs on
# the host, and prints TAP. "make lab" has the rest of the tests of scripts/conform.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/selftests/tap.sh"
. "$TOP/scripts/selftests/host/verdicts.sh"

conform_catches_a_guard_that_only_a_migration_breaks() {
	conform_catches "$TOP/kunit/specimens/migrated_stale_slot.c"
	expect 1 'migrated at guard_get\+0x' "$WORK/verdict"
}

# RCU warns at boot of a leaf that is too small. The specimen warns in the first rule alone.
conform_blames_each_splat_on_what_was_running() {
	GUEST_APPEND=rcutree.rcu_fanout_leaf=1 conform_catches "$TOP/kunit/specimens/level_warns.c"
	expect 9 '^[a-zA-Z-]+ +ok$' "$WORK/verdict"
	expect 1 'seen: the kernel said: WARNING: .*guard_get' "$WORK/verdict"
	expect 1 'complained before any guard was loaded' "$WORK/messages"
	expect 1 'WARNING: .*rcu' "$WORK/messages"
}

an_external_suite_keeps_its_results_through_a_panic() {
	if env EXT="$TOP/scripts/selftests/host/panicking" "$TOP/scripts/test" >"$WORK/out" 2>&1; then
		die "a panic has passed"
	fi
	cat "$WORK/out"
	expect 1 '^    \[PASSED\] passes$' "$WORK/out"
	expect 1 '^    \[FAILED\] fails$' "$WORK/out"
	expect 1 '^1 passed, 3 failed, 0 skipped$' "$WORK/out"
	expect 0 'test programs' "$WORK/out"
	[[ ! -e $BUILD/$DEFAULT_KERNEL-plain/swg_target.ko ]]
}

unset KERNEL KSRC KDIR KIMAGE LLVM ONLY
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-guests-case.log

set +e
set -- conform_catches_a_guard_that_only_a_migration_breaks \
	conform_blames_each_splat_on_what_was_running an_external_suite_keeps_its_results_through_a_panic
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory "$case"
done
