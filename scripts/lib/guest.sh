# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Put together an initramfs, and boot the chosen kernel with it in QEMU.
#
# The guest has no disk and no network. Its kernel logs to one serial port and
# its job writes to another, which ends with a token only if the job ran to its end.

# shellcheck source=scripts/lib/tools.sh
. "$TOP/scripts/lib/tools.sh"
# shellcheck source=scripts/lib/trouble.sh
. "$TOP/scripts/lib/trouble.sh"

GUEST_TOKEN=swguard-guest-finished

# guest_begin DIR: start a guest whose files and logs are kept in DIR.
guest_begin() {
	guest_machine
	GUEST=$1
	rm -rf "$GUEST"
	mkdir -p "$GUEST"/root/{bin,dev,etc,proc,sys,tmp,usr,modules,tests}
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

# A vendor's config makes KUnit a module, which the guest's init loads.
guest_add_kunit() {
	[[ ! -e $K_DIR/lib/kunit/kunit.ko ]] || guest_add modules "$K_DIR/lib/kunit/kunit.ko"
}

guest_machine() {
	if [[ $K_ARCH == arm64 ]]; then
		need "${FOR_ARM64_GUEST[@]}"
		QEMU=(qemu-system-aarch64 -machine "virt,gic-version=3")
	else
		need "${FOR_X86_GUEST[@]}"
		QEMU=(qemu-system-x86_64)
	fi
	QEMU+=(-nodefaults -nic none -display none -no-reboot)
}

# /dev/kvm can be there and still not run a guest, so boot one until it misses its root.
# A trial that fails takes 20 seconds, so that is remembered until this machine restarts.
guest_kvm_works() {
	local failed QEMU

	[[ ${ACCEL:-kvm} == kvm && -w /dev/kvm ]] && kernel_is_native || return 1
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
	local cpus=${GUEST_CPUS:-4} cpu
	local possible=${GUEST_POSSIBLE:-$((2 * cpus))}
	local append="panic=-1 oops=panic loglevel=5 log_buf_len=4M printk.devkmsg=on kunit.enable=1"

	(cd "$GUEST/root" && find . -print0 | cpio -0 -o -H newc -R 0:0 --quiet) >"$GUEST/initramfs"
	rm -rf "$GUEST/root"
	if [[ $K_ARCH == arm64 ]]; then
		append+=" console=ttyAMA0 irqchip.gicv3_pseudo_nmi=1"
		cpu=${GUEST_ARM64_CPU:-cortex-a57}
	else
		append+=" console=ttyS0 no_timer_check tsc=reliable"
		# This machine's programs may use any instruction. Five levels of page tables, and copies
		# by "rep movsb", are only slow to emulate.
		cpu=${GUEST_X86_CPU:-max,-la57,-erms}
		# Without a seed, the first program that wants random bytes waits while the kernel
		# gathers jitter from timers, which some kernels put on a CPU that does not exist.
		append+=" random.trust_cpu=on"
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

# guest_add_port NAME CHARDEV: the next port after the console, as guest/init counts them.
guest_add_port() {
	QEMU+=(-chardev "$2,id=$1")
	if [[ $K_ARCH != arm64 ]]; then
		QEMU+=(-serial "chardev:$1")
		return
	fi
	[[ ${QEMU[*]} == *virtio-serial-device* ]] || QEMU+=(-device virtio-serial-device)
	QEMU+=(-device "virtconsole,chardev=$1")
}

# guest_run SECONDS JOB...: run a shell command in the guest, and print its output as it
# comes. Fails, saying why, unless the job succeeded and the kernel stayed well.
guest_run() {
	local limit=$1 status=0 trouble='' streams=${GUEST_STREAMS:-2}

	[[ ${GUEST_SURVIVES_WARNINGS:-} ]] || echo 'echo 1 >/proc/sys/kernel/panic_on_warn' >"$GUEST/root/job"
	echo "${*:2}" >>"$GUEST/root/job"
	guest_prepare
	QEMU+=(-serial "file:$GUEST/console.log")
	guest_add_port job stdio,signal=off
	if [[ ${GUEST_STREAMS:-} ]]; then
		guest_add_port output file,path=/dev/fd/6
		guest_add_port errors file,path=/dev/fd/7
	fi
	# QEMU opens /dev/fd/N anew, which would truncate a file and fails on a socket, so it gets pipes.
	{ { timeout --foreground -k 5 "$limit" "${QEMU[@]}" </dev/null 6>&1 >&5 2>"$GUEST/qemu.log" |
		{ cat || cat >/dev/null; } >&"$streams"; } 7>&1 | cat >&2; } 5>&1 |
		tee "$GUEST/output" | LC_ALL=C sed -u "/^$GUEST_TOKEN/d" || status=$?
	rm -f "$GUEST/initramfs"

	touch "$GUEST/console.log"
	[[ ! $GUEST_TROUBLE ]] || trouble=$(guest_find_trouble)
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

# guest_shell SECONDS JOB...: the guest's console is this terminal, and the job's output is kept.
guest_shell() {
	echo "${*:2}" >"$GUEST/root/job"
	guest_prepare
	QEMU+=(-serial mon:stdio)
	guest_add_port job "file,path=$GUEST/output"
	timeout --foreground "$1" "${QEMU[@]}"
}
