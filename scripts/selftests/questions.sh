#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run the recipes of docs/questions.md as they are written. After each, while its probe is still
# there, record the probe's event and the kernel's own on the same work, and compare the two.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2016

. "$(dirname "$0")/tap.sh"
. "$(dirname "$0")/manual.sh"

tracing=/sys/kernel/tracing
first_register=%di
[ "$(uname -m)" = x86_64 ] || first_register=%x0

# both OURS THEIRS FILTER COMMAND: record two events, the second with a filter, into "out".
both() {
	perf record -q -B -N -m 1024 -e "swguard:$1_hit" -e "$2" --filter "${3:-common_pid >= 0}" sh -c "$4; true"
	perf script -F event,trace >out
}

# same OURS THEIRS: what two sed expressions pick from "out" is the same, and is not nothing.
# Two CPUs can take turns between one hit's two events, so the order does not count.
same() {
	sed -En "/swguard:/ $1p" out | sort >ours
	sed -En "/swguard:/! $2p" out | sort >theirs
	expect + . ours
	diff ours theirs
}

kprobe_event() {
	echo "$1" >>$tracing/kprobe_events
}

failed_agrees() {
	both failed syscalls:sys_exit_openat 'ret < 0' 'cat /nonesuch /proc/version /proc/version/x /a/b'
	awk '/sys_exit/ { $0 = "ret=" (("0x" substr($NF, 15)) - 65536) } 1' out >signed
	mv signed out
	same 's/.* retval=(-[0-9]+) .*/\1/' 's/^ret=//'
}

big_agrees() {
	both big syscalls:sys_enter_write 'count > 4096' \
		'for n in 4095 4096 4097 70000; do dd if=/dev/zero of=/dev/null bs=$n count=2; done'
	# Where libtraceevent cannot parse the kernel's format, it prints count=N.
	awk '/sys_enter/ { sub(/.*count(: |=)/, ""); $0 = "count=" ($1 + 0) } 1' out >decimal
	mv decimal out
	same 's/.* count=([0-9]+) .*/\1/' 's/^count=//'
}

allocs_agrees() {
	both allocs kmem:kmalloc 'bytes_req > 1024' 'cat /proc/version /proc/stat | wc'
	same 's/.* call_site=([^ ]+) bytes_req=([0-9]+) .*/\1 \2/' 's/.*call_site=([^ ]+) .* bytes_req=([0-9]+) .*/\1 \2/'
}

switches_agrees() {
	both switches sched:sched_switch '' 'sleep 0.1 | cat'
	same 's/.* from="(.*)" to="(.*)" .*/\1 \2/' 's/.*prev_comm=(.*) prev_pid.* next_comm=(.*) next_pid.*/\1 \2/'
}

# The kernel has no event with a duration. Each of ours has to lie between the times of an entry
# event and of our own event, and fill most of that span for the one read that sleeps.
reads_agrees() {
	kprobe_event 'p:entry vfs_read'
	kprobe_event 'r:exit vfs_read ret=$retval:s64'
	both reads kprobes:exit '' 'wc /proc/version /proc/uptime /proc'
	[ ! -e /sys/kernel/btf/vmlinux ] || same 's/.* retval=(-?[0-9]+) .*/\1/' 's/.* ret=//'
	perf record -q -B -N -k mono -e kprobes:entry -e swguard:reads_hit sh -c 'sleep 2 | cat'
	perf script --ns -F tid,time,event,trace | awk '
		/kprobes:entry/ { entered[$1] = $2 + 0; next }
		{ span = ($2 - entered[$1]) * 1e9; ns = substr($4, 10) + 0 }
		span > 1e9 { print (ns > 0.9 * span && ns < 1.1 * span) ? "slow" : "wrong" }
		span <= 1e9 && ns > 1.1e9 { print "wrong" }' >out
	expect 1 slow out
	expect 0 wrong out
}

vfs_agrees() {
	kprobe_event 'p:peer vfs_read'
	kprobe_event 'p:peer vfs_write'
	both vfs kprobes:peer '' 'dd if=/dev/zero of=/dev/null ibs=1 obs=10 count=50'
	perf script -F event,ip,sym >out
	same 's/.* (vfs_read|vfs_write)$/\1/' 's/.* (vfs_read|vfs_write)$/\1/'
}

calls_agrees() {
	both calls raw_syscalls:sys_enter 'comm == "dd"' 'dd if=/dev/zero of=/dev/null count=5; ls'
	same 's/.* nr=([0-9]+) .*/\1/' 's/.* NR ([0-9]+) .*/\1/'
}

help_agrees() {
	rmmod swg_a
	# kprobe_events takes no $arg1 for a function that it cannot find yet.
	kprobe_event "p:peer swg_a:swg_help n=$first_register:s32"
	both help kprobes:peer '' 'insmod swg_a.ko call=5'
	rmmod swg_a
	same 's/.* n=([0-9]+) .*/\1/' 's/.* n=//'
}

vfs_write__return_agrees() {
	kprobe_event "$(perf probe -D 'peer=vfs_write%return written=$retval:s64' | sed s/__return//)"
	both vfs_write__return probe:peer '' 'echo a; echo bcd; echo e >/dev/full'
	same 's/.* written=(-?[0-9]+) .*/\1/' 's/.* written=//'
}

execs_agrees() {
	both execs sched:sched_process_exec '' '/bin/uname; timeout 9 uname; find / -maxdepth 0 -exec uname \;'
	same 's/.* filename="([^"]*)" .*/\1/' 's/.* filename=([^ ]*) .*/\1/'
}

# The recipe has removed its probe. Here the module goes too, and tracefs with all its formats.
opened_agrees() {
	rmmod swg_client swguard
	unshare -m sh -ec "umount $tracing; umount -l /sys/kernel/debug; perf script -i opened.data" >out
	expect 1 'filename="/proc/version" fd=3 ' out
}

# /tests/fire loads the modules, if they have gone.
reset() {
	for trigger in "$tracing"/events/swguard/*/trigger; do
		[ ! -e "$trigger" ] || : >"$trigger"
	done
	: >$tracing/kprobe_events
	echo 0 >$tracing/events/enable
	echo 1 >$tracing/tracing_on
	echo 50 >$tracing/buffer_percent
	/tests/fire
	echo '-*' >/sys/kernel/debug/swguard/probes
}

# ask PROBE RECIPE...
ask() {
	needs_own_events
	! grep -q tracepoint: "$2" || ! grep -qE '^CONFIG_CFI(_CLANG)?=y' /tests/config ||
		! kernel_lacks PROBESTUB || skip "the kernel has kCFI, and no probestubs"
	case $1 in
	allocs | switches | help | execs)
		grep -qx CONFIG_DEBUG_INFO_BTF_MODULES=y /tests/config || skip "the kernel has no BTF"
		;;
	esac
	probe=$1
	shift
	for recipe; do
		manual_run "${recipe%.sh}"
	done
	"${probe}_agrees"
}

manual_extract /tests/questions.md
ln -s /modules/swg_a.ko .
set -- failed big allocs switches reads vfs calls help vfs_write__return execs opened
titles=$(sed -n 's/^## //p' /tests/questions.md | sed -E 's/[^A-Za-z]+/_/g; s/_$//')
echo "1..$(echo "$titles" | wc -l)"
reset
for title in $titles; do
	tap_case "$title" ask "$1" ./??-"$title".sh
	shift
	reset
done
