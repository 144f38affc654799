#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# The same lines, given to swguard and to tracefs's kprobe_events.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2016

. "$(dirname "$0")/tap.sh"

tracing=/sys/kernel/tracing
probes=/sys/kernel/debug/swguard/probes

reset() {
	echo 0 >$tracing/events/enable
	: >$tracing/kprobe_events
	echo '-*' >$probes
}

# Print the p: and r: lines that the kernel's selftests write. They run in a directory of plain files,
# where their own checks fail and change nothing. A few write hundreds of plain lines in a loop.
lines_of_selftests() (
	set +e
	cd "$(mktemp -d)" || exit
	cp $tracing/README $tracing/available_filter_functions /proc/kallsyms .
	# shellcheck disable=SC1091
	. /tests/ftrace/functions
	for name in exit_fail exit_pass exit_unresolved exit_unsupported exit_untested exit_xfail fail \
		sleep ping modprobe rmmod mount umount; do
		eval "$name() { :; }"
	done
	grep -il kprobe /tests/ftrace/*.tc | while read -r test; do
		sed 's|/proc/kallsyms|kallsyms|' "$test" >case.sh	# which is far quicker to read
		(
			echo() { command echo "$@" >&3 && command echo "$@"; }
			printf() { command printf "$@" >&3 && command echo >&3 && command printf "$@"; }
			# shellcheck disable=SC1091
			. ./case.sh
		) 3>&1 >/dev/null 2>&1 </dev/null | grep -E '^[pr][0-9]*(:[^ ]*)? +[^/^ ]+( |$)' |
			awk 'NF > 2 || plain++ < 20'
	done
)

takes() {
	cat "$1" >$probes || { tail -n 3 /sys/kernel/debug/swguard/error_log && false; }
}

# Each write of ours patches the kernel's code. So the lines go in one, each under a name of its own.
what_tracefs_takes_of_its_selftests_we_take() {
	! echo 'p vfs_read @no_such_symbol' 2>/dev/null >$tracing/kprobe_events ||
		skip "this tracefs takes fetches that its selftests call bad"
	lines_of_selftests | sort -u >all
	while read -r line; do
		! printf '%s\n' "$line" 2>/dev/null >$tracing/kprobe_events || printf '%s\n' "$line"
	done <all >taken
	# The selftests give "+0(%ax)+10" as a bad fetch. tracefs takes it, and ignores the "+10".
	sed -i '/)+10$/d' taken
	: >$tracing/kprobe_events
	set -- '\$stack0' ' @' ':b[0-9]' '^r'
	! grep -q imm-value $tracing/README || set -- "$@" '=\\1' :ustring
	! grep -q %pD $tracing/README || set -- "$@" 'char\[' %return :%pD
	for form; do
		expect + "$form" taken
	done
	awk '{ sub(/:.*/, "", $1); $1 = $1 ":line" NR; print }' taken >named
	expect 1 '^[pr][0-9]*:line60 ' named
	takes named
	expect "$(wc -l <taken)" '^line' $probes
	# The names that they do have, such as "group/".
	awk '$1 ~ /:/ && !seen[$1]++' taken | while read -r line; do
		printf '%s\n' '-*' "$line" >one
		takes one
	done
	echo "# $(wc -l <taken) lines of $(wc -l <all)" >&4
}

# agrees VERB FUNCTION COMMAND FETCH...: both events show the same for each hit of the command.
agrees() {
	verb=$1 function=$2 command=$3 fields='' n=0
	shift 3
	for fetch; do
		n=$((n + 1))
		fields="$fields f$n=$fetch"
	done
	reset
	printf '%s\n' "$verb:both $function$fields" | tee $probes >$tracing/kprobe_events
	cp /bin/busybox ./"${command%% *}"
	for event in swguard/both_hit kprobes/both; do
		echo "comm == \"${command%% *}\"" >"$tracing/events/$event/filter"
		echo 1 >"$tracing/events/$event/enable"
	done
	: >$tracing/trace
	eval "./$command" >/dev/null 2>&1 || true
	echo 0 >$tracing/events/enable
	sed -n 's/.* both_hit: \(.*\) level=task .*/\1/p' $tracing/trace >ours
	sed -n 's/.* both: ([^)]*) //p' $tracing/trace >theirs
	expect + . theirs
	diff ours theirs
}

READ='dd if=/proc/version of=/dev/null bs=5000'

each_form_of_fetch_shows_what_the_kernel_shows() {
	needs_own_events
	grep -q ' char,' $tracing/README || skip "this kernel's kprobe events lack some types"
	register=%si
	[ "$(uname -m)" = x86_64 ] || register=%x1
	agrees p vfs_read "$READ" '$arg1:x64' '$arg3:u64' '$arg3:s8' "$register" '$comm' '$stack' '$stack1' \
		'+8($arg1):x32' '-8(+0($stack)):x16' '+0($arg4):s64' '\12' '\-3:s32' '\"text"' \
		'@linux_banner:x32' '@linux_banner+3:u8' '@linux_banner:b5@9/32' '$arg3:b3@7/16' \
		'@linux_banner:char' '@linux_banner:char[5]' '@linux_banner:x16[3]' '@linux_banner+1:s8[4]' \
		'@linux_banner:b4@4/8[2]' '\0x10:u16'
	agrees p vfs_read "$READ" '$stack0:symbol' '$stack0:symstr' '+0($stack):symbol[1]'
	agrees p do_sys_openat2 'cat /proc/version /nonesuch' '+0($arg2):ustring' '+u0($arg2):string' \
		'+u1($arg2):u8' '+0(\0):string'
	agrees r vfs_read "$READ" '$retval:s64' '$retval:x8'
}

each_name_shows_what_the_kernel_shows() {
	needs_own_events
	grep -q '<argname>' $tracing/README || skip "this kernel's kprobe events take no names"
	agrees p vfs_read "$READ" file count 'file->f_flags' 'file->f_pos' 'file->f_inode->i_mode' \
		'file->f_path.dentry->d_name.len' 'file->f_path.dentry->d_name.name:string' \
		'file->f_inode->i_sb->s_id:string' 'file->f_op->read_iter:symbol' 'count:x32' \
		'file:%pD' 'file->f_path.dentry:%pd' '+0(pos):s64'
	agrees p do_exit 'cat /nonesuch' code
	# Some kernels store 8 bytes for a bit field, which as the last field would overwrite the string.
	agrees p wake_up_new_task "sh -c '/bin/true; /bin/true; :'" 'p->prio' 'p->comm:string' \
		'p->sched_reset_on_fork' 'p->se.load.weight' 'p->in_execve' 'p->real_parent->pid'
	agrees r filename_lookup 'ls /nonesuch /proc/version' '$retval' dfd 'name->name:string'
	agrees r getname_flags 'ls /nonesuch' '$retval->name:string'
}

exec 4>&1
echo 1..3
cd "$(mktemp -d)" || exit
for case in what_tracefs_takes_of_its_selftests_we_take each_form_of_fetch_shows_what_the_kernel_shows \
	each_name_shows_what_the_kernel_shows; do
	reset
	tap_case $case $case
done
reset
