# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The tools that each job takes, and installing those that this machine lacks.
#
# Each function of the library asks for its own group. A script that knows which groups it will
# come to asks for them all first, so that apt runs once.

FOR_COMPILING=(make:make gcc:gcc stdio.h:libc6-dev flock:util-linux)
FOR_KERNEL_SOURCE=(xz:xz-utils)
FOR_TARBALL=(curl:curl)
FOR_KERNEL_BUILD=(flex:flex bison:bison bc:bc prove:perl gzip:gzip gelf.h:libelf-dev
	openssl:openssl openssl/opensslv.h:libssl-dev pahole:pahole zlib.h:zlib1g-dev)
FOR_STOCK_KERNEL=(gcc-12:gcc-12 pahole:pahole gelf.h:libelf-dev xz:xz-utils zstd:zstd)
FOR_ARM64_BUILD=(aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu)
FOR_CLANG_BUILD=(clang-19:clang-19 ld.lld-19:lld-19 llvm-ar-19:llvm-19)
FOR_X86_GUEST=(qemu-system-x86_64:qemu-system-x86 cpio:cpio busybox:busybox-static)
FOR_ARM64_GUEST=(qemu-system-aarch64:qemu-system-arm cpio:cpio)
FOR_MANUAL=(trace-cmd:trace-cmd pahole:pahole gzip:gzip)
FOR_SESSION=(depmod:kmod)
FOR_PERF_BUILD=(flex:flex bison:bison gelf.h:libelf-dev pkg-config:pkg-config python3:python3
	python3-config:python3-dev traceevent/event-parse.h:libtraceevent-dev)
FOR_TEST_PROGRAMS=(clang:clang bpf/libbpf.h:libbpf-dev)
FOR_TEST_GUEST=(python3:python3 objdump:binutils "${FOR_MANUAL[@]}")
FOR_LLVM_BUILD=(clang:clang ld.lld:lld llvm-ar:llvm)

have() {
	case $1 in
	*.h) echo "#include <$1>" | gcc -E - >/dev/null 2>&1 ;;
	/*) [[ -e $1 ]] ;;
	*) command -v "$1" >/dev/null ;;
	esac
}

# Sets SUDO to what runs a command as root. Fails if nothing can.
find_root() {
	SUDO=()
	((EUID)) || return 0
	SUDO=(sudo)
	{ have sudo && { sudo -n true || { [[ -t 0 ]] && sudo -v; }; }; } 2>/dev/null
}

# apt_in_turn ARGS...: descriptor 3 is the user's terminal. apt's own option to wait covers only
# dpkg's lock, and not those on the package lists and the downloads.
apt_in_turn() {
	local log=$CACHE/apt.log holder='' said=''

	until "${SUDO[@]}" env LC_ALL=C DEBIAN_FRONTEND=noninteractive apt-get "$@" 2>&1 3>&- | tee "$log"; do
		holder=$(grep -m1 '^E: Could not get lock' "$log") || return
		[[ $holder == "$said" ]] || say "waiting for another package manager: ${holder#E: }" 2>&3
		said=$holder
		sleep 3
	done
}

install_packages() {
	# One broken source of this machine's should not keep us from the others.
	apt_in_turn -q update || echo "Some package lists are stale."
	apt_in_turn -qy install --no-install-recommends "$@"
}

# need THING:PACKAGE...: THING is a command, a header or an absolute path.
need() {
	local item things=() packages=()

	for item; do
		have "${item%%:*}" && continue
		[[ " ${things[*]} " == *" ${item%%:*} "* ]] || things+=("${item%%:*}")
		[[ " ${packages[*]} " == *" ${item##*:} "* ]] || packages+=("${item##*:}")
	done
	((${#things[@]})) || return 0

	have apt-get ||
		die "missing: ${things[*]}"$'\n'"Install them, and run the command again." \
			"Debian has them in: ${packages[*]}"
	find_root || die "missing: ${things[*]}. As root, run:" \
		$'\n'"  apt-get install --no-install-recommends ${packages[*]}"
	step "installing Debian packages: ${packages[*]}" "$CACHE/install.log" \
		install_packages "${packages[@]}" 3>&2
}
