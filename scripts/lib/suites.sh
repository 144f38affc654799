# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which tests run on which kernel. Guests run in the background: one more than there are cores,
# as they spend much of their time asleep.

# A selftest that none of these lists names runs in the guest "others", on each kernel that is
# tested in full.
PERF_TESTS=(count sample rearm live payload cgroup cpus)
TOOL_TESTS=(tools.sh recipes.sh questions.sh)
FIELD_TESTS=(fetches filters own_events adopters)
NAME_TESTS=(names comparisons forms tracefs.sh)
CALL_TESTS=(reentry within durations returns)
MODULE_TESTS=(syntax lifetime access hostile)
SPECIAL_TESTS=(faults torture bpf sweep other_cpu races strikes storms holds sandboxes layouts
	kernel_reentry walk.sh lockdown)
# A test waits for grace periods whenever it removes a probe, an event or a module.
LOAD_BASICS='echo 1 >/sys/kernel/rcu_expedited; insmod /modules/swguard_kunit.ko && insmod /modules/swguard.ko'
COUNTS=()

# Every program and script that has test cases, less those that are listed above.
suites_unlisted() {
	(cd "$TOP/scripts/selftests" && grep -lE '^SELFTEST_MAIN|test_harness_run|/tap\.sh"' -- *.c *.sh) |
		sed 's/\.c$//' | sort | grep -vxFf <(printf '%s\n' "${PERF_TESTS[@]}" "${MODULE_TESTS[@]}" \
			"${FIELD_TESTS[@]}" "${NAME_TESTS[@]}" "${CALL_TESTS[@]}" "${TOOL_TESTS[@]}" \
			"${SPECIAL_TESTS[@]}")
}

suites_wait_for_core() {
	while (($(jobs -rp | wc -l) > JOBS)); do
		wait -n || true
	done
}

# suites_start NAME SETUP ITEM...: those of the items that ONLY= matches.
suites_start() {
	local items

	items=$(printf '%s\n' "${@:3}" | grep -E -- "${ONLY:-.}") || return 0
	if grep -qvE '\.ko(:|$)' <<<"$items"; then
		results_begin "$OUT/guests/$1"
	else
		results_begin_kunit "$OUT/guests/$1"
	fi
	[[ ! $EXTERNAL ]] || guest_add modules "$EXTERNAL"/*.ko
	[[ ! ${TEST_FILES:-} ]] || guest_add tests "$TEST_FILES"
	COUNTS+=("$GUEST/count")
	suites_wait_for_core
	say "booting $K_NAME for: $(xargs <<<"$items")"
	# shellcheck disable=SC2086
	results_run "${LIMIT:-1800}" "$2" $items &
}

# Sampling every function makes a tick cost over a million instructions. A slow or busy host
# cannot emulate those before the next tick is due, so these guests count time in instructions.
# They have one CPU, because 6.1 hangs in bringing up a second on that clock.
suites_start_storms() {
	GUEST_CPUS=1 GUEST_TCG=icount suites_start storms "$LOAD_BASICS" storms
}

# perf spends its time in opening events and filling buffers, for each CPU.
suites_start_tools() {
	GUEST_CPUS=2 suites_start tools "$LOAD_BASICS" "$@"
}

suites_start_sandboxes() {
	kernel_config_has SECCOMP_FILTER || return 0
	GUEST_APPEND="syscall.x32=y vsyscall=xonly" suites_start sandboxes "$LOAD_BASICS" sandboxes
}

# A kernel that chooses its preemption at boot has to preempt, for two of the strikes.
suites_start_sweeps() {
	GUEST_CPUS=2 GUEST_MEMORY=768 GUEST_APPEND=preempt=full \
		suites_start "$1" "export RUNS=${RUNS:-1}; $LOAD_BASICS" "${@:2}"
}

# pahole runs on this machine, which takes it a second and not a minute.
suites_start_layouts() {
	local flags

	grep -qE -- "${ONLY:-.}" <<<layouts || return 0
	btf_find || die "$K_IMAGE has no BTF that we can unpack"
	# Only -E shows the sign of a typedef, but it leaves some members out.
	for flags in -a -aE; do
		pahole -F btf $flags "$K_BTF" | "$TOP/scripts/selftests/layouts.py"
	done >"$OUT/layouts.txt"
	TEST_FILES=$OUT/layouts.txt suites_start layouts "$LOAD_BASICS" layouts
}

# suites_start_kernel_reentry SETUP: on a kernel that we have built with overlayfs as a module.
suites_start_kernel_reentry() {
	[[ -e $K_DIR/fs/overlayfs/overlay.ko ]] || return 0
	mkdir -p "$OUT/overlayfs"
	find "$K_DIR"/fs/{exportfs,overlayfs} -name '*.ko' -exec cp -t "$OUT/overlayfs" {} +
	EXTERNAL=$OUT/overlayfs suites_start kernel_reentry "$1" kernel_reentry
}

suites_build() {
	EXTERNAL=
	build_stage "${1:-}"
	build_test_modules "${@:2}"
	build_programs
}

suites_has_bpf() {
	kernel_config_has DEBUG_INFO_BTF && kernel_is_native
}

# suites_start_external DIR [NAME]: a module with suites runs them as it loads. The others only
# have to be there. Sets "built" to the directory that has them.
suites_start_external() {
	local module setup=$LOAD_BASICS items=()

	build_external "$1"
	while read -r module; do
		module=$(basename "${module%.*o}").ko
		if [[ $(readelf -SW "$EXTERNAL/$module") == *.kunit_test_suites* ||
			$(readelf -sW "$EXTERNAL/$module") == *__kunit_test_suites_init* ]]; then
			items+=("$module")
		else
			setup+=" && insmod /modules/$module"
		fi
	done <"$EXTERNAL/modules.order"
	((${#items[@]})) || die "no module in $1 has a KUnit suite"
	GUEST_APPEND="preempt=full ${GUEST_APPEND:-}" suites_start "ext-${2:-${1##*/}}" "$setup" "${items[@]}"
	built=$EXTERNAL EXTERNAL=
}

suites_external() {
	local built

	kernel_config_has KUNIT || die "kernel $K_NAME has no KUnit"
	build_plain_modules
	MAY_SKIP=1 suites_start_external "$1"
	wait
	((${#COUNTS[@]})) || return 0
	sed -nE 's/^\[[0-9:]*\] (\[[A-Z]+\] .*)/    \1/p' "$GUEST/parsed"
	EXTERNAL=$built places_show_sweeps "$1"
}

# All that the chosen kernel can run.
suites_kernel() {
	local kunit=() bpf=() lockdown=()

	if [[ " ${UNBOOTED_KERNELS[*]} " == *" $K_NAME "* ]]; then
		suites_build_only
		return
	fi
	suites_build
	kernel_config_has KUNIT && kunit=(swguard_test.ko)
	suites_has_bpf && bpf=(bpf)
	# Lockdown cannot be undone, so it is the last test of its guest.
	kernel_config_has SECURITY_LOCKDOWN_LSM && lockdown=(lockdown)
	# The longest guests come first, so that none is left to run alone at the end.
	suites_start_tools "${TOOL_TESTS[@]}"
	suites_start_sweeps other_cpu other_cpu
	# Each failed allocation ends in patched code, for which one CPU has no others to wait for.
	GUEST_CPUS=1 GUEST_APPEND=kmemleak=on suites_start faults "$LOAD_BASICS" faults
	# shellcheck disable=SC2046
	suites_start others "$LOAD_BASICS" $(suites_unlisted)
	GUEST_MEMORY=768 suites_start module "$LOAD_BASICS" "${kunit[@]}" "${MODULE_TESTS[@]}" "${lockdown[@]}"
	suites_start_sweeps sweeps strikes races
	suites_start_storms
	suites_start calls "$LOAD_BASICS" "${CALL_TESTS[@]}"
	suites_start fields "$LOAD_BASICS" "${FIELD_TESTS[@]}"
	suites_start names "$LOAD_BASICS" "${NAME_TESTS[@]}"
	suites_start perf "$LOAD_BASICS" "${PERF_TESTS[@]}" "${bpf[@]}"
	GUEST_APPEND=kmemleak=on suites_start torture "$LOAD_BASICS" torture
	GUEST_CPUS=1 GUEST_MEMORY=768 suites_start holds "$LOAD_BASICS" holds
	suites_start_kernel_reentry "$LOAD_BASICS"
	suites_start_sandboxes
	[[ $K_NAME != stock-* ]] || suites_start_layouts
	! kernel_config_has KUNIT || suites_start_examples
	! kernel_config_has KUNIT || suites_start_walk
}

suites_start_walk() {
	grep -qE -- "${ONLY:-.}" <<<walk.sh || return 0
	build_external "$TOP/docs/example"
	suites_start_sweeps walk walk.sh
	EXTERNAL=
}

suites_start_examples() {
	local release built

	if grep -qE -- "${ONLY:-.}" <<<swguard_example_test.ko; then
		suites_start_external "$TOP/docs/example"
		for release in "$TOP"/scripts/selftests/released/*/; do
			suites_start_external "${release}example" "$(basename "$release")"
		done
	fi
}

# Our KUnit suites and those of the examples, which need no program in the guest.
suites_kunit() {
	kernel_config_has KUNIT || die "kernel $K_NAME has no KUnit"
	EXTERNAL=
	build_stage
	build_test_modules
	suites_start kunit "$LOAD_BASICS" swguard_test.ko
	suites_start_examples
}

# It builds without a warning, and names each option that it has to do without.
suites_build_only() {
	local option wanted status=0

	rm -rf "${BUILD:?}/$K_NAME"
	build_stage
	build_modules
	for option in KPROBES FTRACE_SYSCALLS DYNAMIC_FTRACE PERF_EVENTS DEBUG_FS; do
		wanted=1
		kernel_config_has "$option" && wanted=0
		[[ $(grep -c "building without.*CONFIG_$option\b" "$OUT/modules.log") == "$wanted" ]] ||
			status=1
	done
	grep 'building without' "$OUT/modules.log" || true
	{
		((!status)) || echo "# $K_NAME: the build names the wrong options as missing"
		echo "$((!status)) $status 0"
	} >"$OUT/count"
	COUNTS+=("$OUT/count")
}

# suites_start_host NAME...: one after the other, in a build directory that no other job uses.
suites_start_host() {
	local name directory=$BUILD/host-$1

	grep -qE -- "${ONLY:-.}" <<<host || return 0
	mkdir -p "$directory"
	for name; do
		rm -f "$directory/$name.count"
		COUNTS+=("$directory/$name.count")
	done
	suites_wait_for_core
	say "testing on this machine: $*"
	for name; do
		SWGUARD_BUILD=$directory with_signs_of_life "echo host: $name" \
			"$TOP/scripts/selftests/host/$name.sh" |
			tee "$directory/$name.tap" | sed -u 's/^/    host: /' || true
		results_count_tap "$directory/$name.tap" >"$directory/$name.count"
	done &
}

# The tests that need Debian's own kernels, and those of the Makefile and the scripts.
suites_more() {
	local name

	kernel_need_all stock-6.12 perf "${FOR_KERNEL_SOURCE[@]}" "${FOR_KERNEL_BUILD[@]}" \
		"${FOR_TEST_PROGRAMS[@]}" "${FOR_TEST_GUEST[@]}" "${FOR_LLVM_BUILD[@]}" "${FOR_TARBALL[@]}"
	for name in stock-6.1 stock-6.12-rt; do
		kernel_use_named "$name"
		suites_build
		suites_start perf "$LOAD_BASICS" "${PERF_TESTS[@]}" bpf lifetime
		# The other tests of fields take minutes on each kernel.
		suites_start fields "$LOAD_BASICS" fetches own_events adopters
		suites_start calls "$LOAD_BASICS" reentry within
		if [[ $name != *-rt ]]; then
			suites_start targets "$LOAD_BASICS" targets hazards
			suites_start names "$LOAD_BASICS" names forms
			suites_start_layouts
		fi
		[[ ! ${SHORT:-} ]] || break
		suites_start_tools tools.sh recipes.sh
		suites_start_storms
		suites_start_sweeps sweeps strikes races
	done

	kernel_use_named stock-6.12
	suites_build
	suites_start_sweeps sweep sweep other_cpu
	RUNS=20 suites_start_sweeps sweeps strikes races
	suites_start targets "$LOAD_BASICS" targets hazards globs patches names lockdown
	suites_start calls "$LOAD_BASICS" "${CALL_TESTS[@]}"
	suites_start_layouts
	suites_start_sandboxes
	# A storm of samples stops a clock that depends on the tick.
	GUEST_APPEND=tsc=unstable suites_start_storms
	suites_start_host run programs
	suites_start_host build guests sources
}

# The last line is also kept in a file that is named for the script, so that .ci/run can add it up.
suites_finish() {
	wait
	((${#COUNTS[@]})) || die "ONLY=$ONLY matches no test"
	results_sum "${COUNTS[@]}" | tee "$BUILD/${0##*/}.total"
}
