# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The kernels that we test on: find, build and cache them. kernel_select and the kernel_use_*
# functions choose one kernel, and describe it in the K_* variables that all.sh lists.

# shellcheck source=scripts/lib/source.sh
. "$TOP/scripts/lib/source.sh"
# shellcheck source=scripts/lib/choice.sh
. "$TOP/scripts/lib/choice.sh"

check_paths "$CACHE"

HOST_ARCH=$(uname -m | sed 's/aarch64/arm64/')
DEFAULT_SERIES=6.12
DEFAULT_KERNEL=$DEFAULT_SERIES
[[ $HOST_ARCH != arm64 ]] || DEFAULT_KERNEL+=-arm64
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
	v*) kernel_fragments "$DEFAULT_KERNEL" ;;
	6.12) echo x86_64 lean smp preempt debug sanitize neighbours namespaces overlay btf ;;
	6.12-rt) echo x86_64 lean smp rt debug sanitize overlay ;;
	5.10 | 6.1 | latest) echo x86_64 lean smp preempt debug lockdown ;;
	6.12-up) echo x86_64 lean up ;;
	6.12-cfi) echo x86_64 lean smp preempt debug cfi ;;
	latest-cfi) echo x86_64 lean smp preempt debug cfi ibt ;;
	6.12-arm64) echo arm64 lean smp preempt debug lockdown btf ;;
	6.12-i386) echo i386 lockdown smp ;;
	6.12-no-perf) echo arm64 lockdown no-perf ;;
	6.12-no-*) echo x86_64 lockdown "${1#6.12-}" ;;
	6.12-as-5.14) echo x86_64 ;;
	esac
}

kernel_config_has() {
	grep -qE "^CONFIG_$1=[ym]" "$K_DIR/.config"
}

# kernel_check_host ARCH: an x86-64 machine can build for arm64, but not the other way round.
kernel_check_host() {
	[[ $HOST_ARCH == x86_64 || $HOST_ARCH$1 == arm64arm64 ]] ||
		die "a kernel for $1 cannot be tested on this $HOST_ARCH machine. On arm64, choose" \
			"$DEFAULT_SERIES-arm64, a release such as v6.6.50, or a tree of your own."
}

# kernel_toolchain ARCH [clang]
kernel_toolchain() {
	K_ARCH=$1
	K_MAKE=("ARCH=$K_ARCH")
	kernel_check_host "$K_ARCH"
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
		K_TOOLS=$(kernel_source "$DEFAULT_SERIES") || K_TOOLS=$K_SRC
		[[ $K_TOOLS != "$K_SRC" ]] || say "taking the test tools from $K_SRC instead"
	else
		K_TOOLS=$(kernel_source "$DEFAULT_SERIES")
	fi
}

kernel_make() {
	local lenient=()

	# A tree can have -Werror built in, and a compiler that is newer than the tree finds fault with it.
	! kernel_is_foreign || lenient=("KCFLAGS=${KCFLAGS:-} -Wno-error" WERROR=0)
	# gcc 15 takes C23 for granted. Most trees name no standard for their boot code and their tools.
	[[ ${K_MAKE[*]} == *LLVM=* ]] ||
		lenient+=("CC=$(kernel_tool_prefix)gcc -std=gnu11" 'HOSTCC=gcc -std=gnu11')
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
	local checked

	# These two are wishes, which a tree may have its reasons to refuse.
	mapfile -t checked < <(printf '%s\n' "$@" | grep -vE '/configs/(lean|programs)\.config$')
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
	step "building kernel $K_NAME${K_FOR_PROGRAMS:+ with sockets} (minutes the first time, then cached)" \
		"$K_DIR/build.log" kernel_make olddefconfig "${K_IMAGE##*/}" modules ${K_DEBUG_INFO:+scripts_gdb}
	touch "$K_DIR/built"
}

# kernel_check_age TREE: the module's own build would say the same, but only after the kernel's.
kernel_check_age() {
	"$TOP/scripts/new-enough" "$1" ||
		die "the kernel in $1 is too old: swguard needs Linux 5.10, or a vendor's kernel with its interfaces"
}

# kernel_build KEY FILE...: build K_SRC with these config files, outside the tree.
kernel_build() {
	local key

	kernel_check_age "$K_SRC"
	# After base.config and the architecture's, so that a config of the user's has the last word.
	[[ ! ${K_FOR_PROGRAMS:-} ]] || set -- "${@:1:3}" "$TOP/scripts/configs/programs.config" "${@:4}"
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

	[[ -e $root/ready && -d $root/lib/modules/$release ]] && return
	rm -rf "$root"
	packages=$(debian_depends bookworm "linux-headers-$release" '^linux-(headers|kbuild)')
	# shellcheck disable=SC2086
	debian_unpack bookworm "$root" "linux-image-$release" "linux-headers-$release" $packages
	# The headers name their other half by its installed path.
	sed -i "s| /usr/src/| $root/usr/src/|" "$root/usr/src/linux-headers-$release/Makefile"
	rm -f "$root/lib/modules/$release"/{build,source}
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

# kernel_arch_of CONFIG: a fragment that names no architecture is for this machine's.
kernel_arch_of() {
	case $(tr -d '\0' <"$1") in
	*CONFIG_ARM64=y*) echo arm64 ;;
	*CONFIG_X86_64=y*) echo x86_64 ;;
	*) echo "$HOST_ARCH" ;;
	esac
}

# Set the toolchain to the one that a .config was made with.
kernel_toolchain_of() {
	kernel_toolchain "$(kernel_arch_of "$1")" "$(! grep -qx CONFIG_CC_IS_CLANG=y "$1" || echo clang)"
}

# kernel_keep_config FILE COPY
kernel_keep_config() {
	[[ -e $2 ]] || { text_copy "$1" "$2.part" && mv "$2.part" "$2"; }
}

# kernel_use_source TREE [CONFIG]: keyed by path, so that builds are incremental.
# CONFIG goes on top of what a guest needs, so it can be whole or a fragment.
kernel_use_source() {
	local config

	K_NAME=custom
	K_SRC=$(realpath "$1")
	if [[ ${2:-} ]]; then
		config=$CACHE/kernel/$(digest <"$2").config
		locked "$config" kernel_keep_config "$2" "$config"
		kernel_toolchain_of "$config"
		kernel_build "$K_SRC" "$TOP"/scripts/configs/{base,"$K_ARCH",lean}.config "$config"
	else
		kernel_build_as "${KERNEL:-$DEFAULT_KERNEL}" "$K_SRC"
	fi
}

# kernel_use_built DIR IMAGE
kernel_use_built() {
	K_NAME=custom
	K_DIR=$(realpath "$1")
	K_IMAGE=$(realpath "$2")
	K_SRC=$K_DIR
	[[ -e $K_DIR/source ]] && K_SRC=$(realpath "$K_DIR/source")
	kernel_toolchain_of "$K_DIR/.config"
}

# Whether the user has named a kernel that is none of the matrix's.
kernel_is_foreign() {
	[[ $K_NAME == custom ]] || source_is_release "$K_NAME"
}

# Print what the names of the binutils for the kernel's architecture begin with.
kernel_tool_prefix() {
	[[ $K_ARCH != arm64 ]] || kernel_is_native || echo "${CROSS_COMPILE:-aarch64-linux-gnu-}"
}

kernel_is_native() {
	[[ $K_ARCH == "$HOST_ARCH" ]]
}
