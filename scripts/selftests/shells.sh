#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A list gets to the file "probes" through a shell's redirection, whose close nobody checks.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2002

. "$(dirname "$0")/tap.sh"

probes=/sys/kernel/debug/swguard/probes

# list COUNT LAST: so many right lines, and then one without a newline.
list() {
	echo '-*' >$probes
	seq "$1" | sed 's/.*/probe_number_&=sysret:umask # a comment that makes the line longer/' >/tmp/list
	printf %s "$2" >>/tmp/list
}

fails() {
	! "$@" >$probes
}

a_wrong_last_line_fails_the_command_and_changes_nothing() {
	for last in nonsense kprobe:no_such_symbol kprobe:vfs_rea 'syscall:read a='; do
		list 2 "$last"
		fails cat /tmp/list
		fails cat </tmp/list
		fails printf %s "$(cat /tmp/list)"
		expect 0 probe_number $probes
	done
}

a_wrong_last_line_of_a_long_list_fails_the_command() {
	list 300 nonsense
	fails cat /tmp/list
	fails dd if=/tmp/list bs=100
	# This list fills its last piece.
	list 0 "$(printf '%4088s\nnonsens' '')"
	fails dd if=/tmp/list bs=512
}

# loads COMMAND: a list of 100 lines and a last one.
loads() {
	echo '-*' >$probes
	sh -ec "$1" >$probes
	expect 100 '^probe_number_[0-9]+=sysret:umask$' $probes
	expect 1 '^last=syscall:getppid$' $probes
}

a_long_list_loads_in_pieces_of_any_size() {
	list 100 last=syscall:getppid
	loads 'cat /tmp/list'
	for size in 7 100 512 4096; do
		loads "dd if=/tmp/list bs=$size"
		loads "cat /tmp/list | dd bs=$size"
	done
	loads 'head -c 2000 /tmp/list; tail -c +2001 /tmp/list'
	loads '{ head -c 30 /tmp/list; sleep 1; tail -c +31 /tmp/list; } | { sleep 0.1; cat; }'
}

/tests/fire
set -- a_wrong_last_line_fails_the_command_and_changes_nothing \
	a_wrong_last_line_of_a_long_list_fails_the_command a_long_list_loads_in_pieces_of_any_size
echo "1..$#"
for case; do
	tap_case "$case" "$case"
done
echo '-*' >$probes
