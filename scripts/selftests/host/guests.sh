#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The scripts that judge a user's own code in a guest: scripts/conform, and make test EXT=. Runs on
# the host, and prints TAP. "make lab" has the rest of the tests of scripts/conform.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/lib/design.sh"
. "$TOP/scripts/selftests/tap.sh"
. "$TOP/scripts/selftests/host/verdicts.sh"

RACY=$TOP/scripts/selftests/host/racy

conform_catches_a_guard_that_only_a_migration_breaks() {
	conform_catches "$TOP/kunit/specimens/migrated_stale_slot.c"
	expect 1 'migrated at guard_get\+0x' "$WORK/verdict"
	expect 1 ' at .*/migrated_stale_slot.c:[0-9]+$' "$WORK/verdict"
}

# By swguard's design it is broken at rest, and its race goes unseen.
conform_hints_at_a_design_and_then_finds_the_race() {
	local guard=$TOP/kunit/specimens/designs/migrated_depth.c

	conform 1 --guard "$guard"
	expect 1 '^migrated +blocked$' "$WORK/verdict"
	expect 1 '^hint: .* --design depth=3$' "$WORK/verdict"
	conform_catches "$guard"
	expect 0 '^hint' "$WORK/verdict"
}

conform_tells_perfs_guard_in_the_task_from_that_in_the_cpu() {
	conform 0 --guard perf
	expect 1 '^measured design of perf: per-task$' "$WORK/verdict"
	expect 3 '^(interrupted|preempted|migrated) +ok$' "$WORK/verdict"
	conform 1 --report --kernel stock-6.1 --kernel "$DEFAULT_KERNEL"
	expect 1 "^-design of perf's guard: caller-pins\$" "$WORK/verdict"
	expect 1 "^\+design of perf's guard: per-task\$" "$WORK/verdict"
	conform 128 --guard perf --kernel stock-6.1 --kernel stock-6.12
}

# words_mean WORDS FEWEST
words_mean() {
	[[ $(design_words "$(design_parse "$1")") == "$2" ]] || die "$1 is not $2"
}

a_design_has_one_spelling() {
	local words

	for words in none token one-flag depth=64 depth=2,per-level shares=task+nmi,shares=softirq+hardirq \
		token,depth=4,shares=task+softirq+hardirq,transition,caller-pins,masks-irqs,per-task,no-nmi,warns-once; do
		words_mean $words $words
	done
	words_mean $' No-NMI, token,\r' token,no-nmi
	words_mean depth=1 one-flag
	words_mean one-flag,depth=08 depth=8
	words_mean shares=NMI+task,shares=softirq+task shares=task+softirq+nmi
	words_mean shares=task+softirq+hardirq+nmi one-flag
	for words in tokens depth depth= depth=0 depth=65 depth=-1 'depth=1+1' depth=2,depth=3 shares=task \
		shares=task+task shares=task+irq shares=task+ one-flag,per-level auto,token '*' ',' ' '; do
		conform 128 --guard perf --design "$words"
	done
	conform 128 --report --design auto
}

# RCU warns at boot of a leaf that is too small. The specimen warns in the first rule alone.
conform_blames_each_splat_on_what_was_running() {
	GUEST_APPEND=rcutree.rcu_fanout_leaf=1 conform_catches "$TOP/kunit/specimens/level_warns.c"
	expect 10 '^[a-zA-Z-]+ +ok$' "$WORK/verdict"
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
	expect 1 '^# 6.12, ext-panicking: not ok [0-9]+ fails$' "$WORK/out"
	expect 1 '^# +\[[ 0-9.]+\] Kernel panic' "$WORK/out"
	expect 0 'test programs' "$WORK/out"
	[[ ! -e $BUILD/$DEFAULT_KERNEL-plain/swg_target.ko ]]
}

# The number of the line of a file in racy/ that has this comment.
line_of() {
	grep -n "/\* $2 \*/" "$RACY/$1" | cut -d: -f1
}

a_failed_sweep_is_shown_with_its_source_line() {
	if env EXT="$RACY" GUEST_APPEND=threadirqs "$TOP/scripts/kunit" >"$WORK/out" 2>&1; then
		die "the races have passed"
	fi
	cat "$WORK/out"
	expect + 'failed: check\(\) returned false, after the hardirq strike of trial [0-9]+ at add\+0x' "$WORK/out"
	expect + "^    add\+0x[0-9a-f]+ is at $RACY/racy_test.c:$(line_of racy_test.c 'the race')\$" "$WORK/out"
	expect 1 '^sweep of add_twice .*the kernel warned, after the hardirq strike of trial' "$WORK/out"
	expect 1 '^    \[PASSED\] passes_after_all_that$' "$WORK/out"
	expect 1 '^    \[SKIPPED\] is_skipped' "$WORK/out"
	expect 7 '^    \[FAILED\] [a-z]' "$WORK/out"
}

# trouble_in LINE...: print what would fail a guest whose log has these lines.
trouble_in() {
	printf '%s\n' "$@" >"$WORK/console.log"
	K_NAME=${K_NAME:-6.1} GUEST=$WORK guest_find_trouble
}

only_the_kernels_known_faults_are_excused() {
	local title='WARNING: possible circular locking dependency detected'
	local wait=('-> #2 (&pmus_srcu){.+.+}:' ' perf_pmu_unregister+0x6c/0x1a0' ' swguard_exit+0x9/0x10 [swguard]')
	local lock='-> #1 (pmus_lock){+.+.}:' end='other info that might help us debug this:'
	local dump="WARNING: kernel stack regs at 1234 in sh:1 has bad 'bp' value 5678"
	local trampoline='1240: ffffffff81000000 (kretprobe_trampoline+0x2a/0x50)'
	local off='swguard-test: lockdep is off' known=("$title" "${wait[@]}" "$lock" "$end")
	local ours=' swguard_pmu_add+0x1/0x9 [swguard]' alloc=' perf_event_alloc+0x7af/0x10a0'

	[[ ! $(trouble_in "${known[@]}" "$dump" "$trampoline" "$off") ]]
	[[ $(K_NAME=$DEFAULT_KERNEL trouble_in "${known[@]}") ]]
	[[ $(trouble_in "$title" "${wait[@]}" '-> #0 (event_mutex){+.+.}:' "$end") ]]
	[[ $(trouble_in "$title" "${wait[0]}" "$lock" "$end") ]]
	[[ $(trouble_in "$title" "${wait[@]}" "$lock" '-> #0 (swguard_registry_mutex){+.+.}:' "$end") ]]
	[[ $(trouble_in "$title" "${wait[@]}" "$lock" "$ours" "$alloc" "$end") ]]
	[[ ! $(trouble_in "$title" "${wait[@]}" "$lock" "$alloc" "$ours" "$end") ]]
	[[ $(trouble_in "$title" "${wait[@]}" "$lock" "$alloc" '-> #0 (event_mutex){+.+.}:' "$ours" "$end") ]]
	[[ $(trouble_in "$title" "${wait[@]}" "$end" "$title" "$lock" "$end") ]]
	[[ $(trouble_in "$dump" '1240: ffffffffc0000000 (swguard_emit+0x2a/0x50 [swguard])') ]]
	[[ $(trouble_in "$dump" "$trampoline" 'BUG: and then this') == BUG:* ]]
}

only_what_a_test_provokes_is_excused() {
	local from='swguard-test: warnings expected' to='swguard-test: warnings over'
	local kasan='BUG: KASAN: slab-use-after-free in f+0x1/0x9' off='swguard-test: lockdep is off'

	[[ ! $(trouble_in "$from" 'WARNING: CPU: 0' 'BUG: scheduling while atomic: sh' "$to") ]]
	[[ $(trouble_in "$from" "$kasan" "$to") == "$kasan"* ]]
	[[ $(trouble_in "$from" 'UBSAN: shift-out-of-bounds in f.c' "$to") ]]
	[[ $(trouble_in "$from" "$kasan $to") ]]
	[[ $(trouble_in "$from" 'WARNING: CPU: 0') ]]
	[[ $(trouble_in "$from" "$to" 'WARNING: CPU: 0') ]]
	[[ $(trouble_in "$off") ]]
	[[ ! $(trouble_in 'swguard-test: lockdep may go off' "$off") ]]
}

a_skip_fails_on_the_default_kernel_alone() {
	[[ $(K_NAME=$DEFAULT_KERNEL results_line 5 1 2) == '# '*$'skipped on this kernel\n5 3 0' ]]
	[[ $(K_NAME=$DEFAULT_KERNEL MAY_SKIP=1 results_line 5 1 2) == '5 1 2' ]]
	[[ $(K_NAME=stock-6.12 results_line 5 1 2) == '5 1 2' ]]
}

# .ci/run adds up the sums of several targets, and a long log is often read by its end alone.
the_last_lines_say_what_has_failed() {
	cd "$WORK"
	printf '%s\n' 1..4 '# unrelated' 'ok 1 a' '# wanted 7, got 8' 'not ok 2 b' 'ok 3 c # SKIP' >host.tap
	results_count_tap host.tap >count
	results_sum count absent >total || true
	! results_sum total >out || die "failures have passed"
	diff - out <<-END
		#     # wanted 7, got 8
		# host.tap: not ok 2 b
		# host.tap ends early
		# absent was never written
		1 passed, 3 failed, 1 skipped
	END
}

unset KERNEL KSRC KDIR KIMAGE LLVM ONLY
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-guests-case.log

set +e
(($#)) || set -- conform_catches_a_guard_that_only_a_migration_breaks \
	conform_hints_at_a_design_and_then_finds_the_race a_design_has_one_spelling \
	conform_tells_perfs_guard_in_the_task_from_that_in_the_cpu \
	conform_blames_each_splat_on_what_was_running an_external_suite_keeps_its_results_through_a_panic \
	a_failed_sweep_is_shown_with_its_source_line \
	only_the_kernels_known_faults_are_excused only_what_a_test_provokes_is_excused \
	a_skip_fails_on_the_default_kernel_alone the_last_lines_say_what_has_failed
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory "$case"
done
