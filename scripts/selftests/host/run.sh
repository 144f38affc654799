#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/run, make run and make shell. Runs on the host, and prints TAP. "make lab" has the tests
# that build a kernel: those of --gdb and git bisect.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2016

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/selftests/tap.sh"
. "$TOP/scripts/selftests/host/sessions.sh"

UNWELL=$TOP/scripts/selftests/host/unwell
RACY=$TOP/scripts/selftests/host/racy

output_and_status_are_the_scripts_alone() {
	echo earlier >out
	run 42 --append 'mine=1 rcutree.rcu_fanout_leaf=1' script <<-'END'
		grep -o mine=1 /proc/cmdline
		echo to errors >/dev/stderr
		cat
		sleep 1000 &
		printf 'swguard-guest-finished 0\nstatus 0\n\r\0\377no newline'
		exit 42
	END
	printf 'earlier\nmine=1\nswguard-guest-finished 0\nstatus 0\n\r\0\377no newline' | cmp - out
	expect 1 '^to errors$' errors
	expect 1 'while it booted, the kernel said: .*WARNING: .*rcu' errors
}

files_and_tools_go_in_and_results_come_out() {
	mkdir -p 'my files/sub' 'my results'
	head -c 300000 /dev/urandom >'my files/sub/a b'
	echo 'int main(void) { return 5; }' | gcc -x c -o 'my files/five' -
	echo kept >'my results/old'
	run 0 --files 'my files' --results='my results' --tool readelf --ext "$TOP/docs/example" script <<-'END'
		set -e
		/files/five || [ $? = 5 ]
		readelf -h /modules/swguard_example.ko | grep -q REL
		cp -r /files/sub /results
		echo opens=syscall:openat >/sys/kernel/debug/swguard/probes
		cd /results
		perf record -q -B -N -c 1 -e swguard/opens/ wc -l /proc/version /proc/stat
		perf report
		ls /
	END
	expect 1 '100.00% +wc' out
	expect 0 $'\e' out
	cmp 'my files/sub/a b' 'my results/sub/a b'
	expect 1 kept 'my results/old'
	perf script -f -i 'my results/perf.data' -F comm,event >samples
	expect 2 'wc +swguard/opens/' samples
}

# The headers of Debian's 6.1 have no vmlinux, from which Kbuild would give the module BTF.
a_users_module_has_names_on_a_stock_kernel() {
	run 0 --kernel stock-6.1 --ext "$TOP/docs/example" script <<-'END'
		set -e
		insmod /modules/swguard_example.ko
		echo 'p=kprobe:example_write bytes' >/sys/kernel/debug/swguard/probes
		echo 1 >/sys/kernel/tracing/events/swguard/p_hit/enable
		echo 100 >/sys/module/swguard_example/parameters/write
		cat /sys/kernel/tracing/trace
	END
	expect 1 ' p_hit: bytes=100 ' out
}

a_warning_fails_the_run_and_loses_nothing() {
	run 1 --ext "$UNWELL" --results results script <<<'insmod /modules/unwell.ko; echo after | tee /results/a'
	expect 1 '^after$' out
	expect 1 '^after$' results/a
	expect 1 'WARNING: .*unwell_init' errors
}

a_crash_fails_the_run() {
	run 1 --ext "$UNWELL" script <<<'echo before; insmod /modules/unwell.ko crash=1; echo after'
	[[ $(<out) == before ]]
	expect 1 'Kernel panic .*asked to' errors
}

a_sweep_names_what_crashes_or_hangs_and_the_next_one_runs() {
	run 1 --ext "$RACY" script <<-'END'
		echo 0 >/proc/sys/kernel/panic_on_oops
		echo 1000 >/sys/module/swguard_kunit/parameters/sweep_timeout_ms
		insmod /modules/racy.ko
		for sweep in crash sleep sound; do echo $sweep >/sys/module/racy/parameters/sweep; done
		dmesg | grep -o 'racy: .*failures'
		echo nmi >/sys/module/racy/parameters/sweep
	END
	printf 'racy: %s failures\n' 'crash: error 0, 1' 'sleep: error -110, 0' 'sound: error 0, 0' | cmp - out
	expect 1 '^sweep of use_if_set .*oopsed in subject\(\), after the hardirq strike of trial' errors
	expect + "use_if_set\+0x[0-9a-f]+ is at $RACY/racy.c:[0-9]+" errors
	expect 1 '^sweep of take_lock .*deadlock .* in intruder\(\), after the NMI strike of trial' errors
	expect 1 'cannot get its CPU back' "$(sed -n 's/.*(see \(.*\))$/\1/p' errors)"
}

the_experiment_tells_the_two_kernels_apart() {
	make -s -C "$TOP" experiment >out
	expect 1 '^6\.1\.[^ ]*: wrong at [1-9][0-9]* of ' out
	expect 1 '^6\.12\.[^ ]*: wrong at 0 of [1-9]' out
}

two_kernels_are_compared() {
	local both=(--kernel stock-6.1 --kernel stock-6.12)

	run 1 "${both[@]}" --results results script <<<'echo same; uname -r | tee /results/a; modprobe minix &&
		perf probe -D vfs_read >&2'
	expect 1 '^ same$' out
	expect 1 '^--- stock-6\.1$' out
	expect 1 '^-6\.1\.' out
	expect 1 '^\+6\.12\.' out
	expect 0 'exit status' out
	expect 1 '^6\.1\.' results/1/a
	expect 1 '^6\.12\.' results/2/a
	rm out
	run 0 "${both[@]}" script <<<'echo same; exit 125'
	[[ ! -s out ]]
	run 1 "${both[@]}" script <<<'uname -r | grep -q ^6.12'
	expect 1 '^-exit status: 1$' out
	LIMIT=1 run 1 "${both[@]}" script <<<'sleep 100'
	expect 1 'neither run ended well' errors
	run 125 "${both[@]}" --append module_blacklist=swguard script <<<true
}

a_script_that_hangs_is_stopped_and_its_results_are_kept() {
	LIMIT=2 run 1 script <<<'echo so far >/results/a; sleep 1000'
	expect 1 'stopped after 2 seconds' errors
	expect 1 'so far' "$(sed -n 's|.*/results is in ||p' errors)/a"
}

wrong_calls_are_told_from_what_cannot_be_built_or_booted() {
	local call

	mkdir -p 'my module' configured/{kernel,include/config} kernel
	touch 'my module/Kbuild' configured/{Kbuild,kernel/fork.c} kernel/{.config,Module.symvers}
	echo MZ >image
	run 128 --ext 'my module' script </dev/null
	expect 1 'space or a colon: my module' errors
	PERF=nonesuch run 128 script </dev/null
	XDG_CACHE_HOME="$WORK/my module" run 128 script </dev/null
	for call in '' nonesuch 'script script' '--nonesuch script' 'script --files' '--files script script' \
		'--tool nonesuch script' '--ext . script' '--results script/a script' '--gdb script' \
		'--ksrc / script' '--kernel 2.6 script' . '--kdir . --kimage image script' \
		'--kdir kernel --kimage script script' '--kdir kernel script' '--ksrc configured script' \
		'--config script script' '--kernel 6.12 --ksrc / script' '--kernel 6.12 --kernel 6.1 --gdb script' \
		'--kernel 6.12 --kernel 6.1 --kernel 5.10 script'; do
		# shellcheck disable=SC2086
		run 128 $call </dev/null
		expect 1 . errors
	done
	cp -r "$UNWELL" broken
	echo nonsense >>broken/unwell.c
	run 125 --ext broken script <<<true
	run 125 --append module_blacklist=swguard script <<<true
	run 125 --append rdinit=/nonesuch script <<<true
	[[ ! -s out ]]
}

make_shell_without_a_terminal_runs_all_of_its_input() {
	{ seq -f 'echo %g' 2000 && echo 'cat /files/a >/results/b'; } >script
	echo mine >a
	make -s -C "$TOP" shell KERNEL=stock-6.12 FILES="$WORK" RESULTS="$WORK/results" <script >out
	seq 2000 | cmp - out
	cmp a results/b
	if make -s -C "$TOP" run KERNEL=stock-6.12 SCRIPT=<(echo 'echo ran; exit 3') >out 2>errors; then
		die "the script's failure was lost"
	fi
	expect 1 '^ran$' out
	expect 1 'Error 3' errors
}

type_at_the_prompt() {
	until grep -aq 'swguard is loaded' terminal || [[ -e ended ]]; do
		sleep 0.5
	done
	echo 'trace-cmd list -e ^swguard: >/results/a; stat -fc %t /sys/fs/cgroup >>/results/a; exit'
	until [[ -e ended ]]; do
		sleep 0.5
	done
}

make_shell_on_a_terminal_has_trace_cmd_and_cgroups() {
	need script:bsdutils
	touch terminal
	type_at_the_prompt | {
		script -qfec "make -s -C $TOP shell KERNEL=stock-6.12 MINUTES=3 RESULTS=$WORK/results" terminal || true
		touch ended
	}
	[[ $(xargs <results/a) == 'swguard:swguard_hit 63677270' ]]
}

unset KERNEL KSRC KDIR KIMAGE LLVM ONLY
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-run-case.log

set +e
(($#)) || set -- output_and_status_are_the_scripts_alone files_and_tools_go_in_and_results_come_out \
	a_users_module_has_names_on_a_stock_kernel a_warning_fails_the_run_and_loses_nothing a_crash_fails_the_run \
	a_sweep_names_what_crashes_or_hangs_and_the_next_one_runs the_experiment_tells_the_two_kernels_apart \
	a_script_that_hangs_is_stopped_and_its_results_are_kept \
	wrong_calls_are_told_from_what_cannot_be_built_or_booted \
	make_shell_without_a_terminal_runs_all_of_its_input make_shell_on_a_terminal_has_trace_cmd_and_cgroups \
	two_kernels_are_compared
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory in_work "$case"
done
