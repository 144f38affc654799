# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# A guest for the user's own script or shell, as scripts/run and make shell boot it.
#
# The choices are in EXT, FILES, RESULTS, the array TOOLS, APPEND and GDB: see docs/testing.md.
# In the guest, guest/session reports on the job's port: a line for each stage that it has reached,
# and then /results as an archive. The script's output and errors each have a port of their own.

# shellcheck source=scripts/lib/options.sh
. "$TOP/scripts/lib/options.sh"

# How many seconds a guest has beyond its script's limit, to boot and to send its results.
SESSION_GRACE=120

session_check_choices() {
	local tool

	[[ ${LIMIT:-1} =~ ^[1-9][0-9]{0,6}$ ]] || wrong_call "LIMIT is a number of seconds"
	[[ ${MINUTES:-1} =~ ^[1-9][0-9]{0,5}$ ]] || wrong_call "MINUTES is a whole number"
	[[ ! $EXT || -e $EXT/Kbuild || -e $EXT/Makefile ]] || wrong_call "$EXT has no Kbuild or Makefile"
	[[ ! $FILES || -d $FILES ]] || wrong_call "$FILES is not a directory"
	[[ ! $GDB || $KERNEL != stock-* ]] ||
		wrong_call "Debian's kernels come without debug information: choose one that is built here"
	for tool in "${TOOLS[@]}"; do
		[[ $KERNEL == *-arm64 ]] || type -P -- "$tool" >/dev/null || wrong_call "no program $tool"
	done
	[[ ! $RESULTS ]] || { mkdir -p -- "$RESULTS" 2>/dev/null && [[ -w $RESULTS ]]; } ||
		wrong_call "cannot write to the directory $RESULTS"
}

session_add_tool() {
	local program

	if ! kernel_is_native; then
		guest_add_tool "$1" "$1"
		return
	fi
	program=$(type -P -- "$1")
	is_binary "$program" || [[ $(head -n 1 "$program") =~ ^#!\ */bin/sh( |$) ]] ||
		wrong_call "$program is a script that is not for /bin/sh: name the program that it runs"
	guest_add_program "$program" "${1##*/}"
}

# The files are in the guest's memory twice while it boots, and may fill only half of that memory.
session_add_files() {
	local programs

	cp -RLT --preserve=mode,timestamps -- "$FILES" "$GUEST/root/files"
	chmod -R u+w "$GUEST/root/files"
	mapfile -d '' programs < <(find "$GUEST/root/files" -type f -perm /111 -print0)
	! kernel_is_native || guest_add_libraries "${programs[@]}"
	GUEST_MEMORY=${GUEST_MEMORY:-$((1536 + 4 * $(du -sm --apparent-size "$GUEST/root/files" | cut -f1)))}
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
	[[ ! ${GUEST:-} ]] || rm -rf "$GUEST"/{root,modules,initramfs}
	[[ ! ${GUEST:-} || ${KEEP_GUEST:-} ]] || rm -rf "$GUEST"
}

# Build, and put a guest together. Several sessions can run at once, each in its own directory.
session_begin() {
	local tool

	session_check_choices
	options_done session_clean_up
	kernel_need_all "$DEFAULT_KERNEL" perf "${FOR_MANUAL[@]}"
	K_DEBUG_INFO=$GDB kernel_select "$DEFAULT_KERNEL"
	mkdir -p "$BUILD"
	exec 8>"$BUILD/$K_NAME-plain.lock"
	flock 8
	build_plain_modules
	[[ ! $EXT ]] || build_external "$(realpath -- "$EXT")"
	guest_begin "$(mktemp -d "$BUILD/$K_NAME-session.XXXX")"
	guest_add modules "$OUT"/swguard{,_kunit}.ko ${EXT:+"$EXTERNAL"/*.ko}
	guest_add_kunit
	exec 8>&-
	guest_add_manual_tools
	guest_add tests "$TOP/scripts/guest/session"
	for tool in "${TOOLS[@]}"; do
		session_add_tool "$tool"
	done
	[[ ! $FILES ]] || session_add_files
	if [[ $GDB ]]; then
		cp -r "$GUEST/root/modules" "$GUEST"
		session_wait_for_gdb
	fi
	GUEST_APPEND+=" $APPEND" GUEST_SURVIVES_WARNINGS=1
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

# session_run SCRIPT: "-" is standard input. Exits with the status that docs/testing.md gives.
session_run() {
	local script limit=${LIMIT:-600} status well=1

	[[ $1 == - || (-r $1 && ! -d $1) ]] || wrong_call "cannot read the script $1"
	# The build would eat some of a script that comes down a pipe.
	script=$(base64 -- "$1")
	exec {SCRIPT_OUTPUT}>&1 </dev/null >&2
	session_begin
	base64 -d <<<"$script" >"$GUEST/root/script"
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
	verdict=1
	[[ ! $well ]] || verdict=$status
}

session_shell() {
	session_begin
	guest_shell "$((${MINUTES:-240} * 60))" /tests/session
	session_take_results
	verdict=0
}
