# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A guest for the user's own script or shell, as scripts/run and make shell boot it.
#
# The choices are in EXT, FILES, RESULTS, the array TOOLS, APPEND and GDB: see docs/testing.md.
# In the guest, guest/session reports on the job's port: a line for each stage that it has reached,
# and then /results as an archive. The script's output and errors each have a port of their own.

# shellcheck source=scripts/lib/options.sh
. "$TOP/scripts/lib/options.sh"
# shellcheck source=scripts/lib/compare.sh
. "$TOP/scripts/lib/compare.sh"
# shellcheck source=scripts/lib/files.sh
. "$TOP/scripts/lib/files.sh"
# shellcheck source=scripts/lib/bring.sh
. "$TOP/scripts/lib/bring.sh"
# shellcheck source=scripts/lib/modules.sh
. "$TOP/scripts/lib/modules.sh"

# How many seconds a guest has beyond its script's limit, to boot and to send its results.
SESSION_GRACE=120

session_is_native() {
	[[ $(kernel_chosen_arch "$DEFAULT_KERNEL") == "$HOST_ARCH" ]]
}

session_check_choices() {
	local tool

	[[ ${LIMIT:-1} =~ ^[1-9][0-9]{0,6}$ ]] || wrong_call "LIMIT is a number of seconds"
	[[ ${MINUTES:-1} =~ ^[1-9][0-9]{0,5}$ ]] || wrong_call "MINUTES is a whole number"
	[[ ! $EXT || -e $EXT/Kbuild || -e $EXT/Makefile ]] || wrong_call "$EXT has no Kbuild or Makefile"
	[[ ! $EXT ]] || check_paths "$(basename "$(realpath -- "$EXT")")"
	[[ ! $FILES || -d $FILES ]] || wrong_call "$FILES is not a directory"
	[[ ! $GDB || $KERNEL != stock-* ]] ||
		wrong_call "Debian's kernels come without debug information: choose one that is built here"
	for tool in "${TOOLS[@]}"; do
		! session_is_native || type -P -- "$tool" >/dev/null || wrong_call "no program $tool"
	done
	for tool in $([[ ! ${SCRIPT_COPY:-} ]] || ! session_is_native || bring_interpreter_of "$SCRIPT_COPY"); do
		bring_is_in_guest "$tool" || type -P -- "$tool" >/dev/null ||
			wrong_call "the script is for $tool, which this machine does not have"
	done
	[[ ! $RESULTS ]] || { mkdir -p -- "$RESULTS" 2>/dev/null && [[ -w $RESULTS ]]; } ||
		wrong_call "cannot write to the directory $RESULTS"
}

# The directories of any Linux, and the files in /etc that the C library and Busybox look for.
session_add_settings() {
	local etc=$GUEST/root/etc file

	mkdir -p "$GUEST"/root/{results,files,run,root,var/tmp}
	chmod 1777 "$GUEST/root/var/tmp"
	ln -s ../bin "$GUEST/root/usr/bin"
	ln -s ../bin "$GUEST/root/usr/sbin"
	echo 'nobody:x:65534:65534::/:/bin/sh' >>"$etc/passwd"
	printf '%s\n' root:x:0: tty:x:5: nogroup:x:65534: >"$etc/group"
	printf '%s\n' '127.0.0.1 localhost guest' '::1 ip6-localhost' >"$etc/hosts"
	printf '%s\n' 'devpts /dev/pts devpts gid=5,mode=620,ptmxmode=666' 'tmpfs /dev/shm tmpfs mode=1777' \
		'mqueue /dev/mqueue mqueue defaults' >"$etc/fstab"
	ln -s /proc/mounts "$etc/mtab"
	echo "export USER=root LOGNAME=root SHELL=/bin/sh ${LD_LIBRARY_PATH:+LD_LIBRARY_PATH=${LD_LIBRARY_PATH@Q}}" \
		>"$etc/profile"
	for file in /etc/{services,protocols}; do
		[[ ! -e $file ]] || guest_add etc "$file"
	done
	# ldd does not show what the C library opens by itself, to cancel a thread or to look up a name.
	kernel_is_native || return 0
	for file in "$(ldd "$BASH" | grep -oP '/\S+(?=/libc\.so)')"/lib{gcc_s.so.1,nss_files.so.2}; do
		[[ ! -e $file ]] || guest_add "${file%/*}" "$file"
	done
}

# All that the user has asked for. It is in the guest's memory twice while that boots, and may
# fill only half of the memory.
session_add_programs() {
	local tool before

	before=$(du -sm --apparent-size "$GUEST/root" | cut -f1)
	guest_add_kernel_modules
	for tool in "${TOOLS[@]}"; do
		bring_in_place "$tool" || wrong_call "this machine lacks the interpreter of $tool"
	done
	if [[ $FILES ]]; then
		files_copy "$(realpath -- "$FILES")" "$GUEST/root/files"
		bring_for_files "$GUEST/root/files"
	fi
	if [[ ${SCRIPT_COPY:-} ]]; then
		install -m 755 "$SCRIPT_COPY" "$GUEST/root/script"
		if ! is_binary "$SCRIPT_COPY"; then
			bring_for_script "$SCRIPT_COPY" || wrong_call "cannot bring the script's interpreter"
		elif kernel_is_native; then
			guest_add_libraries "$GUEST/root/script"
		fi
	fi
	: "${GUEST_MEMORY:=$((1536 + 4 * ($(du -sm --apparent-size "$GUEST/root" | cut -f1) - before)))}"
}

# Hold the guest at its first instruction, and say how to attach.
session_wait_for_gdb() {
	local socket command=(gdb "$K_DIR/vmlinux")

	[[ $(readelf -SW "$K_DIR/vmlinux" 2>&1) == *.debug_info* ]] ||
		wrong_call "$K_DIR has no vmlinux with debug information"
	# A socket's path may have only 107 bytes, so it cannot be among the guest's files.
	SOCKET_DIR=$(mktemp -d)
	socket=$SOCKET_DIR/gdb
	QEMU+=(-S -chardev "socket,id=gdb,path=$socket,server=on,wait=off" -gdb chardev:gdb)
	APPEND+=" nokaslr"
	kernel_is_native || command[0]=gdb-multiarch
	command+=(-ex "'target remote $socket'" -ex "'thbreak start_kernel'" -ex continue)
	# The kernel's own gdb scripts load the symbols of each module as it comes.
	[[ ! -e $K_DIR/vmlinux-gdb.py ]] ||
		command+=(-iex "'add-auto-load-safe-path $K_DIR:$K_SRC'" -ex "'lx-symbols $GUEST/modules'"
			-iex "'set breakpoint pending on'" -cd "$K_DIR")
	# The command would fail until QEMU has made the socket.
	while [[ -d $SOCKET_DIR ]] && sleep 0.2; do
		[[ -S $socket ]] && say "the guest waits for this command:"$'\r\n'"${command[*]}" && break
	done &
}

# A guest that was well leaves nothing behind.
session_clean_up() {
	rm -rf "${SOCKET_DIR:-}"
	[[ ${COMPARE_SIDE:-} ]] || rm -f "${SCRIPT_COPY:-}"
	[[ ! ${GUEST:-} ]] || rm -rf "$GUEST"/{root,modules,initramfs}
	[[ ! ${GUEST:-} || ${KEEP_GUEST:-} ]] || rm -rf "$GUEST"
}

# Build, and put a guest together. Several sessions can run at once, each in its own directory.
session_begin() {
	options_done session_clean_up
	session_check_choices
	kernel_need_all "$DEFAULT_KERNEL" perf "${FOR_MANUAL[@]}" "${FOR_SESSION[@]}"
	mkdir -p "$BUILD"
	options_blame_kernel
	K_DEBUG_INFO=$GDB K_FOR_PROGRAMS=1 kernel_select "$DEFAULT_KERNEL"
	# make kunit has another kernel of this name, and would build the modules anew each time.
	[[ $K_DIR != "$CACHE"/kernel/* ]] || STAGE_SUFFIX=-run${STAGE_SUFFIX:-}
	exec 8>"$BUILD/$K_NAME-plain.lock"
	lock 8 "$BUILD/$K_NAME-plain"
	build_plain_modules
	[[ ! $EXT ]] || build_external "$(realpath -- "$EXT")"
	modules_find
	verdict=128
	guest_begin "$(mktemp -d "$BUILD/$K_NAME-session.XXXX")"
	guest_add modules "$OUT"/swguard{,_kunit}.ko ${EXT:+"$EXTERNAL"/*.ko}
	guest_add_kunit
	guest_add_manual_tools
	guest_add tests "$TOP/scripts/guest/session"
	session_add_settings
	session_add_programs
	exec 8>&-
	if [[ $GDB ]]; then
		cp -r "$GUEST/root/modules" "$GUEST"
		session_wait_for_gdb
	fi
	# Debug information is most of their size, and takes time to unpack and to load.
	"$(kernel_tool_prefix)strip" -g "$GUEST"/root/modules/swguard{,_kunit}.ko
	GUEST_APPEND+=" $APPEND" GUEST_SURVIVES_WARNINGS=1 GUEST_ARM64_CPU=max,pauth-impdef=on
	options_blame_kernel
}

# Unpack what the guest has sent. Without RESULTS it stays beside the guest's logs.
session_take_results() {
	local directory=${RESULTS:-$GUEST/results} size

	size=$(grep -am1 '^results ' "$GUEST/output") || return 0
	mkdir -p -- "$directory"
	LC_ALL=C sed '1,/^results /d' "$GUEST/output" >"$GUEST/archive"
	head -c "${size#results }" "$GUEST/archive" |
		tar -C "$directory" -xzm --no-same-owner --no-same-permissions --no-overwrite-dir ||
		{ KEEP_GUEST=1 && die "the results did not come back whole (see $GUEST/archive)"; }
	rm "$GUEST/archive"
	[[ $RESULTS ]] || { KEEP_GUEST=1 && say "what was left in /results is in $directory"; }
}

# session_read_script SCRIPT: "-" is standard input, some of which the build would eat.
session_read_script() {
	[[ $1 == - || (-r $1 && ! -d $1) ]] || wrong_call "cannot read the script $1"
	options_done session_clean_up
	SCRIPT_COPY=$(mktemp)
	text_copy "$1" "$SCRIPT_COPY"
}

# Run that script, and exit with the status that docs/testing.md gives.
session_run() {
	local limit=${LIMIT:-600} status well=1

	[[ ! $RESULTS || ! ${COMPARE_SIDE:-} ]] || RESULTS+=/$COMPARE_SIDE
	exec {SCRIPT_OUTPUT}>&1 </dev/null >&2
	session_begin
	install -D "$TOP/scripts/guest/plain-perf" "$GUEST/root/plain/perf"
	[[ ! $GDB ]] || limit=$((${MINUTES:-240} * 60))

	GUEST_STREAMS=$SCRIPT_OUTPUT guest_run $((limit + SESSION_GRACE)) /tests/session "$limit" >/dev/null ||
		well='' KEEP_GUEST=1
	places_show_sweeps "$EXT"
	if ! grep -aqx loaded "$GUEST/output"; then
		tail -n 15 "$GUEST/console.log"
		die "the guest did not get as far as the script"
	fi
	status=$(sed -n '/^status /{s///p;q}' "$GUEST/output")
	if [[ $status == hung ]]; then
		echo "${0##*/}: the script was stopped after $limit seconds (LIMIT=seconds changes that)"
		well=''
	fi
	session_take_results
	if [[ $well ]]; then
		compare_note_end "$status"
		verdict=$status
	else
		compare_note_end unwell
		verdict=1
	fi
}

session_shell() {
	session_begin
	guest_shell "$((${MINUTES:-240} * 60))" /tests/session
	session_take_results
	verdict=0
}
