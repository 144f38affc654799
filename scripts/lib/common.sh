# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every host script starts with: paths, messages and installing tools.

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

digest() {
	sha256sum | cut -c1-12
}

# step TITLE LOG COMMAND...: run a long command quietly, with a sign of life.
step() {
	local title=$1 log=$2 start=$SECONDS status=0 ticker
	shift 2

	say "$title"
	mkdir -p "$(dirname "$log")"
	while sleep 30 >/dev/null 2>&1 9>&- && kill -0 $$ 2>/dev/null; do
		echo "    $((SECONDS - start))s: $(tail -n 1 "$log" | cut -c1-70)"
	done >&2 &
	ticker=$!
	"$@" >"$log" 2>&1 || status=$?
	kill "$ticker" 2>/dev/null || true
	wait "$ticker" 2>/dev/null || true
	if ((status)); then
		tail -n 30 "$log" >&2
		die "failed: $title (see $log)"
	fi
}

have() {
	case $1 in
	*.h) echo "#include <$1>" | gcc -E - >/dev/null 2>&1 ;;
	/*) [[ -e $1 ]] ;;
	*) command -v "$1" >/dev/null ;;
	esac
}

# need THING:PACKAGE...: THING is a command, a header or an absolute path.
need() {
	local item things=() packages=() sudo=()

	for item; do
		have "${item%%:*}" && continue
		things+=("${item%%:*}")
		packages+=("${item##*:}")
	done
	((${#things[@]})) || return 0

	have apt-get ||
		die "missing: ${things[*]} (Debian has them in: ${packages[*]})"
	if ((EUID)); then
		sudo=(sudo)
		{ have sudo && { sudo -n true || { [[ -t 0 ]] && sudo -v; }; }; } 2>/dev/null ||
			die "missing: ${things[*]}. As root, run:" \
				$'\n'"  apt-get install --no-install-recommends ${packages[*]}"
	fi
	say "installing Debian packages: ${packages[*]}"
	"${sudo[@]}" apt-get -qq update >&2 || say "some package lists are stale"
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install \
		--no-install-recommends "${packages[@]}" >&2 ||
		die "cannot install ${packages[*]}"
}

# locked PATH COMMAND...: one process at a time fills a cache entry.
locked() {
	mkdir -p "$(dirname "$1")"
	(
		flock 9
		"${@:2}"
	) 9>"$1.lock"
}

# source_files PATH...: the files below them, less what a build in the checkout leaves there.
source_files() {
	find "$@" -type f ! -name '*.o' ! -name '*.ko' ! -name '*.mod' ! -name '*.mod.c' \
		! -name '.*.cmd' ! -name '.*.d' ! -name '*.feature' ! -name features.h \
		! -name syscall_names.h ! -name modules.order ! -name Module.symvers | LC_ALL=C sort
}
