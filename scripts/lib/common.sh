# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every host script starts with: paths, messages and long steps.

set -euo pipefail
shopt -s inherit_errexit nullglob

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/swguard
BUILD=${SWGUARD_BUILD:-$TOP/build}
JOBS=${JOBS:-$(nproc)}
PATH=$PATH:/usr/sbin:/sbin

# Variables given to our Makefile must not reach the kernel's.
unset MAKEFLAGS MAKELEVEL MFLAGS MAKEOVERRIDES

say() {
	echo "==> $*" >&2
}

die() {
	echo "${0##*/}: $*" >&2
	exit "${DIE_STATUS:-1}"
}

# A shell leaves the ~ of "make KDIR=~/linux" alone if the argument is quoted, and some always do.
for variable in KDIR KIMAGE KSRC KCONFIG EXT FILES RESULTS SCRIPT PERF; do
	[[ ${!variable:-} != \~/* ]] || printf -v "$variable" %s "$HOME/${!variable#\~/}"
done

# check_paths PATH...: make splits a path at a blank and reads a colon as a rule, so Kbuild
# would fail there with a message about something else. The status stops git bisect run.
check_paths() {
	local path

	for path; do
		[[ $path != *[[:space:]:]* ]] ||
			DIE_STATUS=128 die "the kernel's build system cannot work in a path with a space or a colon: $path"
	done
}

is_binary() {
	[[ -f $1 ]] && cmp -s -n 4 "$1" <(printf '\177ELF')
}

digest() {
	sha256sum | cut -c1-12
}

# show_failure LOG: a parallel build goes on for a while after an error, so the end of its log
# need not say what went wrong.
show_failure() {
	local signs='error:|ERROR:|Error:|not found|No such file|No space left|^E: |^Err:|\*\*\*|did not accept'

	grep -aE -m 10 -B 3 -A 2 "$signs" "$1" || tail -n 30 "$1"
}

# with_signs_of_life REPORT COMMAND...: while the command runs, print what the shell command REPORT
# says, often enough that a run is never silent for half a minute.
with_signs_of_life() {
	local report=$1 start=$SECONDS status=0 ticker
	shift

	while sleep 25 >/dev/null 2>&1 && kill -0 $$ 2>/dev/null; do
		echo "    $((SECONDS - start))s: $(eval "$report" 2>/dev/null | cut -c1-90)"
	done >&2 8>&- 9>&- &
	ticker=$!
	"$@" || status=$?
	kill "$ticker" 2>/dev/null || true
	wait "$ticker" 2>/dev/null || true
	return $status
}

# logged LOG COMMAND...
logged() {
	"${@:2}" >"$1" 2>&1
}

# step TITLE LOG COMMAND...: run a long command quietly, with a sign of life.
step() {
	say "$1"
	mkdir -p "$(dirname "$2")"
	with_signs_of_life "tail -n 1 ${2@Q} | awk -F '\\r' '{ print \$NF }'" logged "${@:2}" && return
	show_failure "$2" >&2
	die "failed: $1 (see $2)"
}

# lock DESCRIPTOR PATH
lock() {
	flock -n "$1" || { say "waiting for another run, which is using $2" && flock "$1"; }
}

# locked PATH COMMAND...: one process at a time fills a cache entry.
locked() {
	mkdir -p "$(dirname "$1")"
	(
		lock 9 "$1"
		"${@:2}"
	) 9>"$1.lock"
}

# source_files PATH...: the files below them, less what a build in the checkout leaves there.
source_files() {
	find "$@" -type f ! -name '*.o' ! -name '*.ko' ! -name '*.mod' ! -name '*.mod.c' \
		! -name '.*.cmd' ! -name '.*.d' ! -name '*.feature' ! -name features.h \
		! -name '*_names.h' ! -name modules.order ! -name Module.symvers | LC_ALL=C sort
}

# shellcheck source=scripts/lib/text.sh
. "$TOP/scripts/lib/text.sh"
# shellcheck source=scripts/lib/packages.sh
. "$TOP/scripts/lib/packages.sh"
