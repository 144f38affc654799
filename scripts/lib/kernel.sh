# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The kernels that we test on: find, build and cache them. kernel_select and the kernel_use_*
# functions choose one kernel, and describe it in the K_* variables that all.sh lists.

# shellcheck source=scripts/lib/debian.sh
. "$TOP/scripts/lib/debian.sh"

check_paths "$CACHE"

DEFAULT_KERNEL=6.12
BOOTED_KERNELS=(5.10 6.1 6.12 6.12-rt latest 6.12-up 6.12-cfi 6.12-arm64)
STOCK_KERNELS=(stock-6.1 stock-6.12 stock-6.12-rt)
UNBOOTED_KERNELS=(6.12-i386 6.12-no-kprobes 6.12-no-syscalls 6.12-no-ftrace
	6.12-no-perf 6.12-no-debugfs 6.12-as-5.14)

kernel_known() {
	[[ " ${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]} ${UNBOOTED_KERNELS[*]} " == *" $1 "* ]]
}

# The config fragments of a kernel, after base. The first names the architecture.
kernel_fragments() {
	case $1 in
	6.12) echo x86_64 smp preempt debug sanitize ;;
	6.12-rt) echo x86_64 smp rt debug sanitize ;;
	5.10 | 6.1 | latest) echo x86_64 smp preempt debug ;;
	6.12-up) echo x86_64 up ;;
	6.12-cfi) echo x86_64 smp preempt cfi ;;
	6.12-arm64) echo arm64 smp preempt debug ;;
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
	if [[ $K_ARCH == arm64 && $(kernel_host_arch) != arm64 ]]; then
		need aarch64-linux-gnu-gcc:gcc-aarch64-linux-gnu
		K_MAKE+=("CROSS_COMPILE=${CROSS_COMPILE:-aarch64-linux-gnu-}")
	fi
	if [[ ${LLVM:-} ]]; then
		K_MAKE+=("LLVM=$LLVM")
	elif [[ ${2:-} ]]; then
		need clang-19:clang-19 ld.lld-19:lld-19 llvm-ar-19:llvm-19
		K_MAKE+=(LLVM=-19)
	fi
}

kernel_unpack_source() {
	[[ -e $3/Makefile ]] && return
	need "${FOR_KERNEL_SOURCE[@]}"
	rm -rf "$3.part"
	debian_unpack "$1" "$3.part" "$2"
	tar -C "$3.part" -xf "$3.part/usr/src/$2.tar.xz"
	mv "$3.part/$2" "$3"
	rm -r "$3.part"
}

# kernel_source SERIES: print the path of Debian's source tree.
kernel_source() {
	local suite=bookworm package=linux-source-$1 tree

	case $1 in
	5.10) suite=bullseye ;;
	latest)
		suite=trixie-backports
		package=$(debian_newest $suite '^linux-source-7\.[0-9]+$')
		;;
	esac
	tree=$CACHE/source/$(debian_version $suite "$package" | tr '~+' __)
	locked "$tree" kernel_unpack_source $suite "$package" "$tree"
	echo "$tree"
}

# Print a tree to take checkpatch, kunit.py and the kselftest harness from.
kernel_tools() {
	if [[ -e ${K_SRC:-}/tools/testing/kunit/kunit.py && $K_SRC != "$CACHE"/* ]]; then
		echo "$K_SRC"
	else
		kernel_source $DEFAULT_KERNEL
	fi
}

kernel_make() {
	make -C "$K_SRC" O="$K_DIR" "${K_MAKE[@]}" -j"$JOBS" \
		KBUILD_BUILD_USER=swguard KBUILD_BUILD_HOST=swguard "$@"
}

# Kconfig drops an option with unmet dependencies silently. One that this
# tree does not define at all is fine.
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
	done < <(grep -hE '^(# )?CONFIG_' "$@")
	return $status
}

# kernel_configure FILE...: tinyconfig and then each file, the last one winning.
kernel_configure() {
	local checked=("$@")

	# Switching a feature off takes away the options that depend on it.
	[[ ${*: -1} == */configs/no-* ]] && checked=("${@: -1}")
	# Somebody's own config may have been written for another compiler or version.
	[[ ${*: -1} == "$TOP"/scripts/configs/* ]] || checked=(/dev/null)
	kernel_make tinyconfig &&
		(cd "$K_DIR" && "$K_SRC/scripts/kconfig/merge_config.sh" -m .config "$@") &&
		kernel_make olddefconfig &&
		kernel_check_config "${checked[@]}"
}

kernel_compile() {
	[[ -e $K_DIR/built && $K_SRC == "$CACHE"/* ]] && return
	need "${FOR_KERNEL_BUILD[@]}"
	if [[ ! -e $K_DIR/configured ]]; then
		step "configuring kernel $K_NAME" "$K_DIR/config.log" kernel_configure "$@"
		touch "$K_DIR/configured"
	fi
	# A full disk or a restart leaves empty objects, which make would take for finished ones.
	[[ -e $K_DIR/built ]] || find "$K_DIR" -name '*.o' -empty -delete
	step "building kernel $K_NAME (minutes the first time, then cached)" "$K_DIR/build.log" \
		kernel_make olddefconfig "${K_IMAGE##*/}" modules
	touch "$K_DIR/built"
}

# kernel_build KEY FILE...: build K_SRC with these config files, outside the tree.
kernel_build() {
	local key

	key=$({ echo "$1 ${K_MAKE[*]}" && grep -hE '^(# )?CONFIG_' "${@:2}"; } | digest)
	K_DIR=$CACHE/kernel/$K_NAME-$key
	K_IMAGE=$K_DIR/arch/x86/boot/bzImage
	[[ $K_ARCH == arm64 ]] && K_IMAGE=$K_DIR/arch/arm64/boot/Image
	locked "$K_DIR" kernel_compile "${@:2}"
}

# kernel_build_as NAME KEY: build K_SRC with the config and toolchain of NAME.
kernel_build_as() {
	local fragments files=() fragment

	read -ra fragments <<<"$(kernel_fragments "$1")"
	for fragment in base "${fragments[@]}"; do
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

# kernel_use_stock 6.1|6.12|6.12-rt
kernel_use_stock() {
	local meta=linux-image-$1-amd64 release root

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
		"${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]} ${UNBOOTED_KERNELS[*]}"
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

kernel_host_arch() {
	uname -m | sed 's/aarch64/arm64/'
}
