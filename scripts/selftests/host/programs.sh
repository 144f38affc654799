#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A program that passes on this machine passes in the guest of scripts/run. Runs on the host, and
# prints TAP. "make lab" repeats this on the default kernel, and adds the kernel's own selftests.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2016

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/selftests/tap.sh"
. "$TOP/scripts/selftests/host/sessions.sh"

# program FILE LINE...
program() {
	printf '%s\n' "${@:2}" | install -D -m 755 /dev/stdin "$1"
}

each_script_has_its_own_interpreter_and_its_commands() {
	need python3:python3 perl:perl
	program files/python '#!/usr/bin/env python3' 'import json, zlib' 'print(json.dumps([zlib.crc32(b"a")]))'
	program files/perl '#!/usr/bin/perl -l' 'use POSIX "floor";' 'print floor 2.5;'
	program files/options '#!/usr/bin/env -S bash -e' 'false' 'echo not reached'
	program files/plain '#!/bin/sh' 'echo a >a; echo a | comm -12 a -'
	program files/foreign '#!/nonesuch' 'is never called'
	program tools/mine '#!/bin/bash' 'echo "${@^^}"'
	program script '#!/bin/bash' 'set -e; words=(a b); echo "${#words[@]}"' 'grep -oP "a\Kb" <<<ab' \
		'$FILES/python; $FILES/perl; $FILES/plain; $FILES/options || echo stopped' 'mine up'
	export PATH=$WORK/tools:$PATH
	FILES=files ./script >wanted
	sed '1a FILES=/files' script >copy
	run 0 --files files --tool mine script <copy
	diff wanted out
	expect 7 . out
	run 128 script <<<'#!/usr/bin/env nonesuch'
	expect 1 'is for nonesuch, which this machine does not have' errors
}

the_guest_has_terminals_shared_memory_and_a_loopback_alone() {
	mkdir files
	gcc -Wall -Werror -pthread -o files/ordinary "$TOP/scripts/selftests/host/ordinary/ordinary.c" -lutil -lrt
	files/ordinary
	run 0 --files files script <<<'/files/ordinary && ls /sys/class/net && ip route && unshare -r id -u'
	[[ $(xargs <out) == 'lo 0' ]]
}

# The library is found by $ORIGIN, and below /tmp, where the guest mounts a file system of its own.
a_program_may_use_this_machines_instructions_and_its_own_libraries() {
	mkdir -p 'my tool'/{bin,lib}
	gcc -shared -fPIC -march=x86-64-v3 -O2 -x c -o 'my tool/lib/libbits.so' - \
		<<<'int bits(int x) { return __builtin_popcount(x) + __builtin_clz(x) + (x << x); }'
	gcc -march=x86-64-v2 -x c -o 'my tool/bin/bits' - -L'my tool/lib' -lbits -Wl,-rpath,'$ORIGIN/../lib' \
		<<<'int bits(int); int main(int argc, char **argv) { return bits(argc + 2); }'
	run 56 --tool "$WORK/my tool/bin/bits" script <<<bits
}

the_kernels_own_modules_load_and_perf_probe_finds_a_function() {
	local module=minix

	[[ ${ON_KERNEL:-stock} == stock* ]] || module=overlay
	run 0 script <<-END
		set -e
		modprobe $module && grep -w $module /proc/filesystems && rmmod $module
		mkdir l u w m && mount -t overlay -o lowerdir=l,upperdir=u,workdir=w loaded-by-the-kernel m
		perf probe -D vfs_read
	END
	expect 1 "	$module\$" out
	expect 1 '^p:probe/vfs_read ' out
}

the_files_may_be_any_directory() {
	mkdir -p files/sub outside
	echo in >files/sub/file
	echo out >outside/file
	printf 'data\r\n' >files/data
	ln -s nowhere files/dangling
	ln -s "$WORK/files/sub" files/absolute
	ln -s .. files/sub/loop
	ln -s "$WORK" files/above
	ln -s /dev/zero files/device
	ln -s ../outside files/directory
	ln -s ../files outside/back
	ln -s ../outside/file files/file
	mkfifo files/pipe
	cd files
	run 0 --files . script <<-'END'
		set -e
		cd /files
		cat absolute/file sub/loop/sub/file directory/file file data
		readlink dangling
		[ -c device ] && [ -p pipe ]
	END
	printf 'in\nin\nout\nout\ndata\r\nnowhere\n' | cmp - out
}

the_files_leave_out_the_guest_that_they_go_into() {
	. "$TOP/scripts/lib/files.sh"
	mkdir -p build/guest
	touch mine build/theirs
	BUILD=$WORK/build files_copy "$(realpath .)" build/guest/files
	[[ $(ls build/guest/files) == mine ]]
}

a_script_may_be_saved_by_any_editor() {
	local saved

	printf '#!/bin/sh\necho a \\\n\tb\n' >clean
	sed 's/$/\r/' clean >crlf
	sed '1!s/$/\r/' clean >mixed
	tr '\n' '\r' <clean >cr
	sed $'1s/^/\xef\xbb\xbf/' crlf >bom
	iconv -t UTF-16 crlf >utf16
	for saved in crlf mixed cr bom utf16; do
		text_copy $saved copy
		cmp clean copy
	done
	printf 'cat <<END\nGET /\r\nEND\n' >on-purpose
	printf 'exit\r\n\0\r\n' >archive
	for saved in on-purpose archive; do
		text_copy $saved copy
		cmp $saved copy
	done
	install -D -m 755 bom files/inner
	run 3 --files files script < <(printf '\xef\xbb\xbfif true; then\r\n/files/inner\r\nfi\r\nexit 3\r\n')
	echo a b | cmp - out
}

unset KERNEL KSRC KDIR KIMAGE LLVM ONLY
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-programs-case.log

set +e
(($#)) || set -- each_script_has_its_own_interpreter_and_its_commands \
	the_guest_has_terminals_shared_memory_and_a_loopback_alone \
	a_program_may_use_this_machines_instructions_and_its_own_libraries \
	the_kernels_own_modules_load_and_perf_probe_finds_a_function the_files_may_be_any_directory \
	the_files_leave_out_the_guest_that_they_go_into a_script_may_be_saved_by_any_editor
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory in_work "$case"
done
