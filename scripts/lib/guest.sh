# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Put together an initramfs, and boot the chosen kernel with it in QEMU.
#
# The guest has no disk and no network. Its kernel logs to one serial port and
# its job writes to another, which ends with a token only if the job ran to its end.

GUEST_TOKEN=swguard-guest-finished

# What a kernel says when it is unwell. A caller that reads the log itself empties this for guest_run.
GUEST_TROUBLE='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|KASAN:|general protection|Internal error:'
GUEST_TROUBLE+='|detected stall|blocked for more than|NMI received for unknown|suspected memory leak'

# guest_begin DIR: start a guest whose files and logs are kept in DIR.
guest_begin() {
	need cpio:cpio
	guest_machine
	GUEST=$1
	rm -rf "$GUEST"
	mkdir -p "$GUEST"/root/{bin,dev,etc,proc,sys,tmp,modules,tests}
	echo 'root:x:0:0::/:/bin/sh' >"$GUEST/root/etc/passwd"
	install -m 755 "$TOP/scripts/guest/init" "$GUEST/root/init"
	guest_add_tool busybox busybox-static
	ln -s busybox "$GUEST/root/bin/sh"
}

# guest_add DIR FILE...
guest_add() {
	mkdir -p "$GUEST/root/$1"
	cp -Lf -t "$GUEST/root/$1" "${@:2}"
}

# guest_add_libraries FILE...: what these programs of this machine need.
guest_add_libraries() {
	local library

	for library in $({ ldd "$@" 2>/dev/null || true; } | grep -oP '\s\K/\S+(?= \(0x)' | sort -u); do
		guest_add "${library%/*}" "$library"
	done
}

guest_unpack_foreign() {
	local packages

	[[ -e $1/ready ]] && return
	debian_ready bookworm:arm64
	packages=$(debian_apt bookworm:arm64 apt-get -s install --no-install-recommends "$2" |
		awk '$1 == "Inst" { print $2 }')
	# shellcheck disable=SC2086
	debian_unpack bookworm:arm64 "$1" $packages
	touch "$1/ready"
}

# guest_add_foreign ROOT FILE DIR: ldd cannot read another architecture's programs.
guest_add_foreign() {
	local name library

	guest_add "$3" "$2"
	for name in $(readelf -d "$2" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		[[ -e $GUEST/root/lib/$name ]] && continue
		library=$(find "$1"/{,usr/}lib/aarch64-linux-gnu -maxdepth 1 -name "$name" -print -quit)
		guest_add_foreign "$1" "$library" lib
	done
}

# guest_add_tool COMMAND PACKAGE
guest_add_tool() {
	local root=$CACHE/arm64/$2

	if [[ $K_ARCH == "$(kernel_host_arch)" ]]; then
		need "$1:$2"
		guest_add bin "$(command -v "$1")"
		guest_add_libraries "$(command -v "$1")"
	else
		locked "$root" guest_unpack_foreign "$root" "$2"
		guest_add_foreign "$root" "$(find "$root" -type f -path "*bin/$1" -print -quit)" bin
	fi
}

# The least of Python's library that "perf script -s" needs. perf must have been added.
guest_add_python() {
	local root='' version

	[[ $K_ARCH == "$(kernel_host_arch)" ]] || root=$CACHE/arm64/linux-perf
	version=$(find "$GUEST/root" -name 'libpython3*' | grep -oE -m1 'python3\.[0-9]+') || return 0
	guest_add "usr/lib/$version" "$root/usr/lib/$version"/{os,struct,site}.py
	guest_add "usr/lib/$version/encodings" "$root/usr/lib/$version"/encodings/*.py
}

guest_machine() {
	if [[ $K_ARCH == arm64 ]]; then
		need qemu-system-aarch64:qemu-system-arm
		QEMU=(qemu-system-aarch64 -machine "virt,gic-version=3")
	else
		need qemu-system-x86_64:qemu-system-x86
		QEMU=(qemu-system-x86_64)
	fi
	QEMU+=(-nodefaults -nic none -display none -no-reboot)
}

# /dev/kvm can be there and still not run a guest, so boot one until it misses its root.
# A trial that fails takes 20 seconds, so that is remembered until this machine restarts.
guest_kvm_works() {
	local failed

	[[ ${ACCEL:-kvm} == kvm && $K_ARCH == "$(kernel_host_arch)" && -w /dev/kvm ]] || return 1
	failed=$BUILD/no-kvm-$(digest <<<"$K_IMAGE $(</proc/sys/kernel/random/boot_id)")
	[[ ! -e $failed ]] || return 1
	guest_machine
	[[ $({ timeout 20 "${QEMU[@]}" -accel kvm -cpu host -m 512 -serial stdio -kernel "$K_IMAGE" \
		-append 'console=ttyS0 console=ttyAMA0 panic=-1' </dev/null 2>/dev/null ||
		true; }) =~ Kernel\ panic.*(VFS|No\ working\ init) ]] && return
	touch "$failed"
	return 1
}

# Pack the initramfs, and set QEMU to a whole command line, by the GUEST_* variables of all.sh.
guest_prepare() {
	local cpus=${GUEST_CPUS:-4} cpu=qemu64
	local possible=${GUEST_POSSIBLE:-$((2 * cpus))}
	local append="panic=-1 oops=panic panic_on_warn=1 loglevel=5 log_buf_len=4M printk.devkmsg=on"

	(cd "$GUEST/root" && find . | cpio -o -H newc -R 0:0 --quiet) >"$GUEST/initramfs"
	rm -rf "$GUEST/root"
	if [[ $K_ARCH == arm64 ]]; then
		append+=" console=ttyAMA0 irqchip.gicv3_pseudo_nmi=1"
		cpu=cortex-a57
	else
		append+=" console=ttyS0 no_timer_check tsc=reliable"
	fi

	if [[ ${GUEST_TCG:-} != icount ]] && guest_kvm_works; then
		QEMU+=(-accel kvm -cpu host)
	elif [[ ${GUEST_TCG:-} == parallel ]]; then
		QEMU+=(-accel "tcg,thread=multi" -cpu "$cpu")
	else
		# With a thread for each CPU, QEMU can run stale code while a kprobe is being switched.
		QEMU+=(-accel "tcg,thread=single" -cpu "$cpu")
		[[ ${GUEST_TCG:-} == icount ]] && QEMU+=(-icount "shift=0,sleep=off")
	fi
	# An emulated TSC is the host's. On a busy host the guest would fail to measure its rate.
	if [[ $K_ARCH == x86_64 && ${GUEST_TCG:-} != icount && ${QEMU[*]} != *kvm* ]]; then
		append+=$(awk '/^bogomips/ { printf " tsc_early_khz=%d", $3 * 500; exit }' /proc/cpuinfo)
	fi
	# On the host's clock, patching every function for ftrace can outlast the 21 seconds of a stall.
	if [[ ${GUEST_TCG:-} != icount && ${QEMU[*]} != *kvm* ]]; then
		append+=" rcupdate.rcu_cpu_stall_timeout=120 watchdog_thresh=60"
	fi
	# The kernel moves the timer's interrupt to the I/O APIC with two stores, and oopses if a
	# tick comes between them. KASAN puts a branch there, where the emulator takes interrupts.
	if [[ $K_ARCH == x86_64 && ${QEMU[*]} != *kvm* ]] && kernel_config_has KASAN; then
		append+=" noapic"
	fi
	# A kernel with ACPI takes an absent CPU for possible only under a hypervisor that it knows.
	if [[ ${GUEST_POSSIBLE:-} && ${QEMU[*]} != *kvm* ]]; then
		QEMU+=(-cpu "$cpu,-hypervisor" -smbios "type=1,serial=VMware")
	fi
	if [[ $K_ARCH == arm64 ]] || ((cpus == 1)); then
		QEMU+=(-smp "$cpus")
	else
		QEMU+=(-smp "$cpus,maxcpus=$possible,sockets=$possible,cores=1")
	fi
	QEMU+=(-m "${GUEST_MEMORY:-1536}" -kernel "$K_IMAGE" -initrd "$GUEST/initramfs"
		-append "$append ${GUEST_APPEND:-}")
}

# guest_run SECONDS JOB...: run a shell command in the guest, and print its output as it
# comes. Fails, saying why, unless the job succeeded and the kernel stayed well.
guest_run() {
	local limit=$1 status=0 trouble=''
	local ports=(-serial "file:$GUEST/console.log" -chardev "stdio,id=job,signal=off")

	echo "${*:2}" >"$GUEST/root/job"
	guest_prepare
	if [[ $K_ARCH == arm64 ]]; then
		ports+=(-device virtio-serial-device -device "virtconsole,chardev=job")
	else
		ports+=(-serial chardev:job)
	fi
	timeout --foreground -k 5 "$limit" "${QEMU[@]}" "${ports[@]}" </dev/null 2>"$GUEST/qemu.log" |
		tee "$GUEST/output" | sed -u "/^$GUEST_TOKEN/d" || status=$?
	rm -f "$GUEST/initramfs"

	touch "$GUEST/console.log"
	[[ ! $GUEST_TROUBLE ]] ||
		trouble=$(sed '/swguard-test: warnings expected/,/swguard-test: warnings over/d' \
			"$GUEST/console.log" | grep -aE -m1 -A40 "$GUEST_TROUBLE") || true
	if [[ $trouble ]]; then
		echo "$trouble" >&2
		GUEST_FAULT="the kernel complained"
	elif ((status == 124 || status == 137)); then
		GUEST_FAULT="the guest hung, and was stopped after $limit seconds"
	elif ! grep -aq "^$GUEST_TOKEN" "$GUEST/output"; then
		cat "$GUEST/qemu.log" >&2
		GUEST_FAULT="the guest stopped before its job did"
	elif ! grep -aqx "$GUEST_TOKEN 0" "$GUEST/output"; then
		GUEST_FAULT="the job failed"
	else
		return 0
	fi
	echo "$K_NAME: $GUEST_FAULT (see $GUEST/console.log)" >&2
	return 1
}

# guest_shell SECONDS: an interactive guest on this terminal.
guest_shell() {
	GUEST_APPEND+=" panic_on_warn=0 swguard_shell"
	guest_prepare
	timeout --foreground "$1" "${QEMU[@]}" -serial mon:stdio
}
