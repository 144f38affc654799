# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The kernels that we test on: find, build and cache them. kernel_select and the kernel_use_*
# functions choose one kernel, and describe it in the K_* variables that all.sh lists.

# shellcheck source=scripts/lib/source.sh
. "$TOP/scripts/lib/source.sh"

check_paths "$CACHE"

DEFAULT_KERNEL=6.12
BOOTED_KERNELS=(5.10 6.1 6.12 6.12-rt latest 6.12-up 6.12-cfi latest-cfi 6.12-arm64)
STOCK_KERNELS=(stock-6.1 stock-6.12 stock-6.12-rt)
UNBOOTED_KERNELS=(6.12-i386 6.12-no-kprobes 6.12-no-syscalls 6.12-no-ftrace
	6.12-no-perf 6.12-no-debugfs 6.12-as-5.14)

kernel_known() {
	[[ " ${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]} ${UNBOOTED_KERNELS[*]} " == *" $1 "* ]] ||
		source_is_release "$1"
}

# The config fragments of a kernel, after base. The first names the architecture.
kernel_fragments() {
	case $1 in
	6.12 | v*) echo x86_64 smp preempt debug sanitize neighbours namespaces overlay btf ;;
	6.12-rt) echo x86_64 smp rt debug sanitize overlay ;;
	5.10 | 6.1 | latest) echo x86_64 smp preempt debug ;;
	6.12-up) echo x86_64 up ;;
	6.12-cfi) echo x86_64 smp preempt debug cfi ;;
	latest-cfi) echo x86_64 smp preempt debug cfi ibt ;;
	6.12-arm64) echo arm64 smp preempt debug btf ;;
	6.12-i386) echo i386 smp ;;
	6.12-no-perf) echo arm64 no-perf ;;
	6.12-no-*) echo x86_64 "${1#6.12-}" ;;
	6.12-as-5.14) echo x86_64 ;;
	esac
}

kernel_config_has() {
	grep -qE "^CONFIG_$1=[ym]" "$K_DIR/.config"
}

# kernel_toolchain ARCH [clang]
kernel_toolchain() {
	K_ARCH=$1
	K_MAKE=("ARCH=$K_ARCH")
	need "${FOR_COMPILING[@]}"
	if [[ $K_ARCH == arm64 ]] && ! kernel_is_native; then
		need "${FOR_ARM64_BUILD[@]}"
		K_MAKE+=("CROSS_COMPILE=$(kernel_tool_prefix)")
	fi
	if [[ ${LLVM:-} ]]; then
		K_MAKE+=("LLVM=$LLVM")
	elif [[ ${2:-} ]]; then
		need "${FOR_CLANG_BUILD[@]}"
		K_MAKE+=(LLVM=-19)
	fi
}

# Set K_TOOLS to a tree to take checkpatch, kunit.py, the kselftest harness and perf from. Other
# versions of those disagree about what a skipped test prints, so the default kernel's come first.
kernel_find_tools() {
	[[ ! ${K_TOOLS:-} ]] || return 0
	if [[ -e ${K_SRC:-}/tools/testing/kunit/kunit.py && $K_NAME == custom ]] && ! debian_is_at_hand; then
		K_TOOLS=$(kernel_source "$DEFAULT_KERNEL") || K_TOOLS=$K_SRC
		[[ $K_TOOLS != "$K_SRC" ]] || say "taking the test tools from $K_SRC instead"
	else
		K_TOOLS=$(kernel_source "$DEFAULT_KERNEL")
	fi
}

kernel_make() {
	local lenient=()

	# A tree can have -Werror built in, and a compiler that is newer than the tree finds fault with it.
	! kernel_is_foreign || lenient=("KCFLAGS=${KCFLAGS:-} -Wno-error" WERROR=0)
	make -C "$K_SRC" O="$K_DIR" "${K_MAKE[@]}" -j"$JOBS" \
		KBUILD_BUILD_USER=swguard KBUILD_BUILD_HOST=swguard "${lenient[@]}" "$@"
}

# Kconfig drops an option with unmet dependencies silently. One that this
# tree does not define at all is fine. The last line about an option wins.
kernel_check_config() {
	local line option status=0

	while read -r line; do
		option=${line#*CONFIG_}
		option=${option%%[= ]*}
		if [[ $line == \#* ]]; then
			kernel_config_has "$option" || continue
		else
			grep -qxF "$line" "$K_DIR/.config" && continue
			grep -rqE --include='Kconfig*' "^(menu)?config $option\$" "$K_SRC" || continue
		fi
		echo "Kconfig did not accept: $line"
		status=1
	done < <(grep -hE '^(# )?CONFIG_' "$@" | tac | awk -F '[ =]' '!seen[/^#/ ? $2 : $1]++')
	return $status
}

# kernel_configure FILE...: tinyconfig and then each file, the last one winning.
kernel_configure() {
	local checked=("$@")

	# Switching a feature off takes away the options that depend on it.
	[[ ${*: -1} == */configs/no-* ]] && checked=("${@: -1}")
	# Somebody's own config may have been written for another compiler or version.
	[[ ! ${KCONFIG:-} ]] || checked=(/dev/null)
	kernel_make tinyconfig &&
		(cd "$K_DIR" && "$K_SRC/scripts/kconfig/merge_config.sh" -m .config "$@") &&
		kernel_make olddefconfig &&
		kernel_check_config "${checked[@]}"
}

kernel_compile() {
	[[ -e $K_DIR/built && $K_SRC == "$CACHE"/source/* ]] && return
	need "${FOR_KERNEL_BUILD[@]}"
	if [[ ! -e $K_DIR/configured ]]; then
		step "configuring kernel $K_NAME" "$K_DIR/config.log" kernel_configure "$@"
		touch "$K_DIR/configured"
	fi
	# A full disk or a restart leaves empty objects, which make would take for finished ones.
	[[ -e $K_DIR/built ]] || find "$K_DIR" -name '*.o' -empty -delete
	step "building kernel $K_NAME (minutes the first time, then cached)" "$K_DIR/build.log" \
		kernel_make olddefconfig "${K_IMAGE##*/}" modules ${K_DEBUG_INFO:+scripts_gdb}
	touch "$K_DIR/built"
}

# kernel_check_age TREE: the module's own build would say the same, but only after the kernel's.
kernel_check_age() {
	grep -qs copy_from_kernel_nofault "$1/include/linux/uaccess.h" ||
		die "the kernel in $1 is too old: swguard needs Linux 5.10, or a vendor's kernel with its interfaces"
}

# kernel_build KEY FILE...: build K_SRC with these config files, outside the tree.
kernel_build() {
	local key

	kernel_check_age "$K_SRC"
	[[ ! ${K_DEBUG_INFO:-} ]] || set -- "$@" "$TOP/scripts/configs/gdb.config"
	key=$({ echo "$1 ${K_MAKE[*]}" && grep -hE '^(# )?CONFIG_' "${@:2}"; } | digest)
	K_DIR=$CACHE/kernel/$K_NAME-$key
	K_IMAGE=$K_DIR/arch/x86/boot/bzImage
	[[ $K_ARCH == arm64 ]] && K_IMAGE=$K_DIR/arch/arm64/boot/Image
	locked "$K_DIR" kernel_compile "${@:2}"
}

# An old tree fails to build with the BTF that today's pahole makes, unless it tells pahole not to.
kernel_takes_btf() {
	grep -qsi enum64 "$K_SRC"/{include/uapi/linux/btf.h,scripts/pahole-flags.sh}
}

# kernel_build_as NAME KEY: build K_SRC with the config and toolchain of NAME.
kernel_build_as() {
	local fragments files=() fragment

	read -ra fragments <<<"$(kernel_fragments "$1")"
	for fragment in base "${fragments[@]}"; do
		[[ $fragment != btf ]] || kernel_takes_btf || continue
		files+=("$TOP/scripts/configs/$fragment.config")
	done
	kernel_toolchain "${fragments[0]}" "$([[ $1 != *-cfi ]] || echo clang)"
	[[ $1 == *-as-5.14 ]] && K_MAKE+=(VERSION=5 PATCHLEVEL=14 SUBLEVEL=0)
	kernel_build "$2" "${files[@]}"
}

kernel_unpack_stock() {
	local root=$1 release=$2 packages

	[[ -e $root/ready ]] && return
	rm -rf "$root"
	packages=$(debian_depends bookworm "linux-headers-$release" '^linux-(headers|kbuild)')
	# shellcheck disable=SC2086
	debian_unpack bookworm "$root" "linux-image-$release" "linux-headers-$release" $packages
	# The headers name their other half by its installed path.
	sed -i "s| /usr/src/| $root/usr/src/|" "$root/usr/src/linux-headers-$release/Makefile"
	rm -rf "$root"/{,usr/}lib/modules
	touch "$root/ready"
}

kernel_check_stock() {
	debian_is_at_hand || die "$1 is a kernel of Debian's, and apt knows no Debian mirror here." \
		"Name another with KERNEL=, KSRC=, or KDIR= and KIMAGE=."
}

# kernel_use_stock 6.1|6.12|6.12-rt
kernel_use_stock() {
	local meta=linux-image-$1-amd64 release root

	kernel_check_stock "stock-$1"
	[[ $1 == 6.1 ]] && meta=linux-image-amd64
	kernel_toolchain x86_64
	need "${FOR_STOCK_KERNEL[@]}"
	release=$(debian_depends bookworm "$meta" '^linux-image-')
	release=${release#linux-image-}
	root=$CACHE/stock/$release
	locked "$root" kernel_unpack_stock "$root" "$release"
	K_SRC=
	K_DIR=$root/usr/src/linux-headers-$release
	K_IMAGE=$root/boot/vmlinuz-$release
}

kernel_use_named() {
	kernel_known "$1" || die "no kernel '$1'. Choose from:" \
		"${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]} ${UNBOOTED_KERNELS[*]}, or a release such as v6.6.50"
	K_NAME=$1
	if [[ $1 == stock-* ]]; then
		kernel_use_stock "${1#stock-}"
	else
		K_SRC=$(kernel_source "${1%%-*}")
		kernel_build_as "$1" "${K_SRC##*/}"
	fi
}

# Set the toolchain to the one that a .config was made with.
kernel_toolchain_of() {
	local arch=x86_64

	grep -qx CONFIG_ARM64=y "$1" && arch=arm64
	if grep -qx CONFIG_CC_IS_CLANG=y "$1"; then
		kernel_toolchain $arch clang
	else
		kernel_toolchain $arch
	fi
}

# kernel_use_source TREE [CONFIG]: keyed by path, so that builds are incremental.
# CONFIG goes on top of what a guest needs, so it can be whole or a fragment.
kernel_use_source() {
	[[ -e $1/Kbuild && -e $1/kernel/fork.c ]] || die "$1 is not a kernel source tree"
	K_NAME=custom
	K_SRC=$(realpath "$1")
	check_paths "$K_SRC"
	if [[ ${2:-} ]]; then
		[[ -f $2 ]] || die "no config file $2"
		kernel_toolchain_of "$2"
		kernel_build "$K_SRC" "$TOP"/scripts/configs/{base,"$K_ARCH"}.config "$(realpath "$2")"
	else
		kernel_build_as "${KERNEL:-$DEFAULT_KERNEL}" "$K_SRC"
	fi
}

# kernel_use_built DIR IMAGE
kernel_use_built() {
	[[ $1 && $2 ]] || die "a built kernel needs both its directory (KDIR) and its image (KIMAGE)"
	[[ -e $1/.config && -e $1/Module.symvers ]] || die "$1 is not a built kernel: no .config or Module.symvers"
	[[ -f $2 ]] || die "no kernel image $2"
	K_NAME=custom
	K_DIR=$(realpath "$1")
	check_paths "$K_DIR"
	K_IMAGE=$(realpath "$2")
	K_SRC=$K_DIR
	[[ -e $K_DIR/source ]] && K_SRC=$(realpath "$K_DIR/source")
	kernel_toolchain_of "$K_DIR/.config"
}

kernel_was_chosen() {
	[[ ${KERNEL:-}${KSRC:-}${KDIR:-}${KIMAGE:-} ]]
}

# kernel_select DEFAULT: the kernel that the environment asks for.
kernel_select() {
	if [[ ${KDIR:-}${KIMAGE:-} ]]; then
		kernel_use_built "${KDIR:-}" "${KIMAGE:-}"
	elif [[ ${KSRC:-} ]]; then
		kernel_use_source "$KSRC" "${KCONFIG:-}"
	else
		kernel_use_named "${KERNEL:-$1}"
	fi
}

# Print the kernel for a job that needs no debug options: Debian's own, which takes no time to build.
kernel_quickest() {
	debian_is_at_hand && echo stock-6.12 || echo "$DEFAULT_KERNEL"
}

# kernel_need_all DEFAULT [perf] THING:PACKAGE...: ask in one go for these, and for all that it takes
# to get the kernel that kernel_select will choose, and to boot that.
kernel_need_all() {
	local name=${KERNEL:-$1} needs=("${FOR_COMPILING[@]}") perf=
	shift

	if [[ ${1:-} == perf ]]; then
		perf=$(perf_needs)
		shift
	fi
	if [[ ${KDIR:-} ]]; then
		! grep -qsx CONFIG_ARM64=y "$KDIR/.config" || name=its-arm64
	elif [[ ${KSRC:-} ]]; then
		needs+=("${FOR_KERNEL_BUILD[@]}")
		! grep -qsx CONFIG_ARM64=y "${KCONFIG:-/dev/null}" || name=its-arm64
	elif [[ $name == stock-* ]]; then
		kernel_check_stock "$name"
		needs+=("${FOR_STOCK_KERNEL[@]}")
	else
		needs+=("${FOR_KERNEL_SOURCE[@]}" "${FOR_KERNEL_BUILD[@]}")
		debian_is_at_hand && ! source_is_release "$name" || needs+=("${FOR_TARBALL[@]}")
	fi
	[[ $name != *-cfi || ${LLVM:-} ]] || needs+=("${FOR_CLANG_BUILD[@]}")
	if [[ $name == *-arm64 ]]; then
		needs+=("${FOR_ARM64_BUILD[@]}" "${FOR_ARM64_GUEST[@]}")
	else
		needs+=("${FOR_X86_GUEST[@]}")
	fi
	# shellcheck disable=SC2086
	need "${needs[@]}" $perf "$@"
}

# Whether the user has named a kernel that is none of the matrix's.
kernel_is_foreign() {
	[[ $K_NAME == custom ]] || source_is_release "$K_NAME"
}

# Print what the names of the binutils for the kernel's architecture begin with.
kernel_tool_prefix() {
	kernel_is_native || echo "${CROSS_COMPILE:-aarch64-linux-gnu-}"
}

kernel_is_native() {
	[[ $K_ARCH == "$(uname -m | sed 's/aarch64/arm64/')" ]]
}
