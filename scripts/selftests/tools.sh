#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Stock perf and trace-cmd, on every kind of probe at once.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/tap.sh"

/tests/fire
levelled="client kp krp fn"
grep -q '^tp=' /sys/kernel/debug/swguard/probes && levelled="$levelled tp"
events=$(for probe in $levelled sc sr; do printf 'swguard/%s/,' "$probe"; done)
events=${events%,}

# levels_of PROBE: at how many levels it can be hit.
levels_of() {
	[ "$1" = krp ] && kernel_lacks KRETPROBE_IN_NMI && echo 3 || echo 4
}

perf_stat_counts() {
	perf stat -x ' ' -o out -e "$events,swguard/kp,level_mask=4/" /tests/fire 10
	for probe in $levelled; do
		expect 1 "^$(levels_of "$probe")0 +swguard/$probe/" out
	done
	expect 2 '^10 +swguard/s[cr]/' out
	expect 1 '^10 +swguard/kp,level_mask=4/' out
}

# perf misplaces the symbols of small modules, so name their addresses from kallsyms.
name_addresses() {
	grep -iE ' t [a-z_].*\[(swg|swguard)' /proc/kallsyms | sort >symbols
	awk 'FILENAME == "symbols" { address[++n] = "x" $1; name[n] = $3; next }
		{
			for (f = 1; f <= NF; f++) {
				if (length($f) != 16 || "x" $f < address[1] || substr($f, 1, 10) "" > substr(address[n], 2, 10))
					continue
				if (!($f in known))
					for (i = 1; i <= n && address[i] <= "x" $f; i++)
						known[$f] = name[i]
				$f = known[$f]
			}
			print
		}' symbols -
}

perf_record_shows_task_address_and_chain() {
	perf record -q -B -N -g -c 5 -e "$events" /tests/fire 10
	perf script -F comm,event,period,ip | tr -s '\t\n ' ' ' | sed 's/fire 5 /\n&/g' | name_addresses >out
	for probe in $levelled; do
		expect $((2 * $(levels_of "$probe"))) "^fire 5 swguard/$probe/: .* swg_ioctl " out
	done
	# No frame of swguard.ko shows, whatever its functions are called.
	awk '$4 == "[swguard]" { print $3 }' symbols >ours
	expect 1 '^swguard_emit$' ours
	awk 'FILENAME == "ours" { ours[$1]; next } { for (f = 1; f <= NF; f++) if ($f in ours) print $f }' \
		ours out >frames
	[ "$(uname -m)" != x86_64 ] || expect 0 . frames
	perf script -G -F event,ip | name_addresses >out
	expect 8 'swguard/kp/: swg_target$' out
	expect $((2 * $(levels_of krp))) 'swguard/krp/: swg_fire_here$' out
	expect 8 'swguard/fn/: swg_inner$' out
	expect 8 'swguard/client/: swg_client_tick$' out
	perf report --stdio --no-children -g none -s comm,dso >out
	expect 2 '100.00% +fire +(libc|fire)' out
}

perf_record_by_frequency() {
	perf record -q -B -N -F 100 -e "$events" /tests/fire 100
	perf script -F comm,event >out
	for probe in $levelled sc sr; do
		expect + "fire +swguard/$probe/" out
	done
}

expect_payloads() {
	expect 2 'sc level=task .* nr=[0-9]+ ret=0 args=\{?(0x)?0[, ](0x)?[01][, ](0x10|16)[, ]' out
	expect 2 'sr level=task .* ret=[1-9]' out
	expect 1 'krp level=hardirq .* ret=2 ' out
	expect 1 'client level=softirq .* data=0104070a' out
}

perf_script_shows_payloads() {
	perf record -q -B -N -e swguard:swguard_hit /tests/fire 2
	perf script >out
	expect_payloads
}

the_decoder_reads_the_raw_record_of_every_kind() {
	perf record -q -B -N -R -c 1 -e "$events" /tests/fire 2
	perf script -s /usr/local/share/swguard/records.py >out
	expect 2 'swguard/[kf][pn]/: .* kind=(kprobe|function) level=nmi addr=0x.* args=0x0,0x1,0x10,0x0,0x4,0x5$' out
	expect 1 'swguard/krp/: .* kind=kretprobe level=hardirq .* retval=0x2$' out
	expect 1 'swguard/client/: .* kind=created level=softirq .* data=0104070a[0-9a-f]{24}$' out
	expect 1 'swguard/sc/: .* kind=syscall level=task .* nr=[0-9]+ args=0x0,0x1,0x10,0x0,0x4,0x5$' out
	expect 2 'swguard/sr/: .* kind=sysret level=task .* nr=[0-9]+ ret=[1-9][0-9]*$' out
	[ "${levelled##* }" != tp ] || expect 8 'swguard/tp/: .* kind=tracepoint level=[a-z]+ addr=0x[0-9a-f]+$' out
	perf record -q -B -N -c 1 -e swguard/sc/ /tests/fire 1
	perf script -s /usr/local/share/swguard/records.py >out
	expect 1 'no record: use perf record -R' out
}

# Each type, and a fault of each type, as libtraceevent prints them from the event's format.
perf_script_shows_types_and_faults() {
	needs_own_events
	# shellcheck disable=SC2016
	with_probe 'kretprobe:swg_target a=$arg3:s8 b=$arg3:x16 c=$arg1:u32 d=$arg1:x64 e=+0($arg3):s32 f=+0($arg3) g=+0($arg3):string' \
		perf record -q -B -N -e swguard:extra_hit /tests/fire 1
	perf script >out
	expect 4 'a=16 b=0x10 c=0 d=0x0 e=.fault. f=.fault. g=".fault." level=(task|softirq|hardirq|nmi) addr=' out
	echo -extra >/sys/kernel/debug/swguard/probes
	# shellcheck disable=SC2016
	with_probe 'sysret:chdir a=$retval:s8 b=$retval:s16 c=$retval:x16 d=$retval:s64' \
		perf record -q -B -N -e swguard:extra_hit sh -c 'cd /nonesuch; true'
	perf script >out
	expect 1 'a=-2 b=-2 c=0xfffe d=-2 ' out
}

# With more than 16 fields, the mask of faults is a wider field in another place.
perf_script_shows_arrays_and_many_fields() {
	needs_own_events
	many=$(seq 40 | sed 's/.*/n&=\\7:u8/' | tr '\n' ' ')
	with_probe "syscall:execve $many"'argv:string[4] a=filename:x8[2] s=+0(\0):string f=+0(\0):s8 c=filename[0]:char' \
		perf record -q -B -N -e swguard:extra_hit sh -c '/bin/true "a b"; true'
	perf script >out
	expect 1 ' n40=7 argv=\{"/bin/true","a b"\} a=\{0x2f,0x62\} s=".fault." f=.fault. c=./. level=' out
}

trace_cmd_shows_payloads() {
	trace-cmd start -e swguard:swguard_hit
	/tests/fire 2
	trace-cmd stop
	trace-cmd extract
	trace-cmd report >out
	echo 0 >/sys/kernel/tracing/events/enable
	echo 1 >/sys/kernel/tracing/tracing_on
	expect_payloads
}

# Names that perf also knows as events, or could take for raw event codes.
perf_finds_awkward_names() {
	set -- read r1 cycles faults cs x u
	for name; do
		echo "$name=syscall:getppid"
	done >/sys/kernel/debug/swguard/probes
	perf stat -x ' ' -o out -e "$(printf 'swguard/%s/,' "$@")task-clock" /tests/fire 3
	expect $# '^3 +swguard/' out
	perf list >out
	expect 1 'swguard/client/' out
}

perf_stat_takes_kernel_only() {
	perf stat -x ' ' -o out -e swguard/sc/k /tests/fire 3
	expect 1 '^3 +swguard/sc/k' out
	perf stat -x ' ' -o out --all-kernel -e swguard/kp/ /tests/fire 3
	expect 1 '^12 +swguard/kp/' out
}

perf_stat_takes_user_only_for_a_system_call() {
	perf stat -x ' ' -o out -e swguard/sc/u,swguard/sr/u /tests/fire 3
	expect 2 '^3 +swguard/s[cr]/u' out
}

# samples_of OPTION...: how many samples perf takes of 1,000 calls.
samples_of() {
	perf record -q -B -N -m 256 -o perf.data "$@" taskset 1 /tests/fire 1000
	perf script -F event | wc -l
}

perf_record_keeps_every_hit_unless_told_otherwise() {
	[ "$(samples_of -e swguard/sc/)" = 1000 ]
	[ "$(samples_of -e swguard/sc/ -c 10)" = 100 ]
	[ "$(samples_of -e swguard/sc,period=50/)" = 20 ]
	[ "$(samples_of -e swguard/sc/ -F 10)" -lt 1000 ]
}

# with_probe LINE COMMAND...: for a probe that is named "extra".
with_probe() {
	trap 'echo -extra >/sys/kernel/debug/swguard/probes' EXIT
	echo "extra=$1" >/sys/kernel/debug/swguard/probes
	shift
	"$@"
}

# The second event starts the loop. On PREEMPT_RT sched_switch cannot be used for that: the kernel's
# own event feeds itself there, with or without swguard.
perf_record_ends_when_the_trace_event_feeds_itself() {
	starter=sched:sched_switch
	! grep -qx CONFIG_PREEMPT_RT=y /tests/config || starter=sched:sched_process_exec
	with_probe "kretprobe:$(/tests/fire runner)${2:-}" perf record -q -B -N -a -c 1 --no-buffering \
		--overwrite -e "swguard:${1:-swguard}_hit" -e "$starter" sleep 1
	grep '^extra ' /sys/kernel/debug/swguard/stats >out
	expect 1 ' [1-9][0-9]* +0$' out
}

perf_record_ends_when_a_probes_own_event_feeds_itself() {
	needs_own_events
	# shellcheck disable=SC2016
	perf_record_ends_when_the_trace_event_feeds_itself extra ' pid=$pid'
}

# swguard ends this loop without withholding a sample. But perf holds its recursion context while it
# wakes a reader, and on PREEMPT_RT the irq_work thread can be switched out there. The probe "midway"
# counts the switches at which that thread has not finished its work: only those may be unsampled.
perf_record_ends_when_every_switch_wakes_it() {
	[ "${levelled##* }" = tp ] || skip "this kernel takes no tracepoint probes"
	lines=tracepoint:sched_switch
	# shellcheck disable=SC2016
	! grep -qx CONFIG_PREEMPT_RT=y /tests/config || lines=$lines'
midway=tracepoint:sched_switch comm=$comm state=$arg4:u32 if comm ~ "irq_work/*" && state != 1'
	with_probe "$lines" perf record -q -B -N -a -c 1 --no-buffering --overwrite -e swguard/extra/ sleep 1
	cp /sys/kernel/debug/swguard/stats out
	! grep -q '^midway ' out || echo -midway >/sys/kernel/debug/swguard/probes
	expect 1 '^extra +[1-9].* 0$' out
	awk '/^extra / { unsampled = $8 } /^midway / { allowed = $2 + $3 }
		/^(extra|midway) /
		END { exit unsampled > allowed + 0 }' out
}

perf_record_ends_when_every_function_wakes_it() {
	with_probe 'function:*' perf record -q -B -N -c 3 --no-buffering -e swguard/extra/ true
	perf script -F event >out
	expect + swguard/extra/ out
}

perf_reads_what_it_recorded_inside_its_own_samples() {
	with_probe function:perf_output_begin_forward perf record -q -B -N -g -e cpu-clock/period=4000000/ \
		-e swguard/extra,period=1/ /tests/fire 200
	perf script -G -F event >out 2>errors
	expect + cpu-clock out
	expect 0 . errors
}

set -- perf_stat_counts perf_stat_takes_kernel_only perf_stat_takes_user_only_for_a_system_call \
	perf_record_keeps_every_hit_unless_told_otherwise perf_record_shows_task_address_and_chain \
	perf_record_by_frequency perf_record_ends_when_the_trace_event_feeds_itself \
	perf_record_ends_when_a_probes_own_event_feeds_itself \
	perf_record_ends_when_every_switch_wakes_it perf_record_ends_when_every_function_wakes_it \
	perf_reads_what_it_recorded_inside_its_own_samples perf_script_shows_payloads \
	perf_script_shows_types_and_faults perf_script_shows_arrays_and_many_fields \
	the_decoder_reads_the_raw_record_of_every_kind \
	trace_cmd_shows_payloads perf_finds_awkward_names
echo "1..$#"
for case; do
	tap_case "$case" "$case"
done
echo '-*' >/sys/kernel/debug/swguard/probes
