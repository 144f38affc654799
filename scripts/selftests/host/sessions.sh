# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Running scripts/run in a test case, for run.sh and programs.sh.

# run STATUS ARGS...: the script is on standard input. Leaves the files "out" and "errors". Unless
# ARGS begin with a kernel, that is ON_KERNEL, or one that needs no build.
run() {
	local status=0 kernel=(--kernel "${ON_KERNEL:-stock-6.12}")

	[[ ! ${2:-} =~ ^--k(ernel|src|dir)$ ]] || kernel=()
	cat >script
	"$TOP/scripts/run" "${kernel[@]}" "${@:2}" >>out 2>errors || status=$?
	cat errors
	((status == $1)) || die "exit status $status, not $1"
}

in_work() {
	cd "$WORK" || return
	"$@"
}
