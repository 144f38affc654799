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

# trouble_in LINE...: print what would fail a guest whose log has these lines.
trouble_in() {
	printf '%s\n' "$@" >"$WORK/console.log"
	K_NAME=$DEFAULT_KERNEL GUEST=$WORK guest_find_trouble
}

only_the_kernels_known_faults_are_excused() {
	local circle=('WARNING: possible circular locking dependency detected' '-> #1 (&pmus_srcu){.+.+}:')
	local dump="WARNING: kernel stack regs at 1234 in sh:1 has bad 'bp' value 5678"
	local trampoline='1240: ffffffff81000000 (kretprobe_trampoline+0x2a/0x50)'

	[[ ! $(trouble_in "${circle[@]}" '-> #0 (pmus_lock){+.+.}:' "$dump" "$trampoline") ]]
	[[ $(trouble_in "${circle[@]}" '-> #0 (event_mutex){+.+.}:') ]]
	[[ $(trouble_in "${circle[@]}" '-> #2 (swguard_registry_mutex){+.+.}:' '-> #0 (pmus_lock){+.+.}:') ]]
	[[ $(trouble_in "$dump" '1240: ffffffffc0000000 (swguard_emit+0x2a/0x50 [swguard])') ]]
	[[ $(trouble_in "$dump" "$trampoline" 'BUG: and then this') == BUG:* ]]
}

unset KERNEL KSRC KDIR KIMAGE LLVM ONLY
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-guests-case.log

set +e
set -- conform_catches_a_guard_that_only_a_migration_breaks \
	conform_blames_each_splat_on_what_was_running an_external_suite_keeps_its_results_through_a_panic \
	only_the_kernels_known_faults_are_excused
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory "$case"
done
