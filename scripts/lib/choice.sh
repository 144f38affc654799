# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Which kernel the user has asked for, by KERNEL, KSRC and KCONFIG, or KDIR and KIMAGE.

kernel_was_chosen() {
	[[ ${KERNEL:-}${KSRC:-}${KDIR:-}${KIMAGE:-} ]]
}

# kernel_is_image FILE: a bzImage, an arm64 Image, or one that is wrapped for EFI, gzipped, or ELF.
kernel_is_image() {
	[[ -f $1 && -r $1 ]] && { [[ $(od -An -tx1 -N2 "$1") =~ 4d\ 5a|1f\ 8b|7f\ 45 ]] ||
		cmp -s -i 514:0 -n 4 "$1" <(echo HdrS) || cmp -s -i 56:0 -n 4 "$1" <(echo ARMd); }
}

# kernel_chosen_arch DEFAULT: that of the kernel which kernel_select will choose.
kernel_chosen_arch() {
	if [[ ${KDIR:-} ]]; then
		kernel_arch_of "$KDIR/.config"
	elif [[ ${KSRC:-} && ${KCONFIG:-} ]]; then
		kernel_arch_of "$KCONFIG"
	else
		kernel_fragments "${KERNEL:-$1}" | awk '{ arch = $1 } END { print arch ? arch : "x86_64" }'
	fi
}

# What can be wrong with the user's choice, whichever commit a tree is at.
kernel_check_choice() {
	if [[ ${KDIR:-}${KIMAGE:-} ]]; then
		[[ ${KDIR:-} && ${KIMAGE:-} ]] ||
			die "a built kernel needs both its directory (KDIR) and its image (KIMAGE)"
		[[ -e $KDIR/.config && -e $KDIR/Module.symvers ]] ||
			die "$KDIR is not a built kernel: no .config or Module.symvers"
		check_paths "$(realpath -- "$KDIR")"
		kernel_is_image "$KIMAGE" || die "$KIMAGE is not a kernel image that can be read"
	elif [[ ${KSRC:-} ]]; then
		[[ -e $KSRC/Kbuild && -e $KSRC/kernel/fork.c ]] || die "$KSRC is not a kernel source tree"
		check_paths "$(realpath -- "$KSRC")"
		[[ ! -e $KSRC/.config && ! -d $KSRC/include/config ]] ||
			die "$KSRC has been configured in place, so Kbuild will not build it elsewhere." \
				"Name it as a built kernel, or run make mrproper there."
		[[ ! ${KCONFIG:-} || (-f $KCONFIG && -r $KCONFIG) ]] || die "no config file $KCONFIG"
	elif [[ ${KERNEL:-} == stock-* ]]; then
		kernel_check_stock "$KERNEL"
	fi
	kernel_check_host "$(kernel_chosen_arch "$DEFAULT_KERNEL")"
}

# kernel_select DEFAULT: the kernel that the environment asks for.
kernel_select() {
	kernel_check_choice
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
	[[ $HOST_ARCH == x86_64 ]] && debian_is_at_hand && echo stock-6.12 || echo "$DEFAULT_KERNEL"
}

# kernel_need_all DEFAULT [perf] THING:PACKAGE...: ask in one go for these, and for all that it takes
# to get the kernel that kernel_select will choose, and to boot that.
kernel_need_all() {
	local name=${KERNEL:-$1} needs=("${FOR_COMPILING[@]}") perf=
	shift

	kernel_check_choice
	if [[ ${1:-} == perf ]]; then
		perf=$(perf_needs)
		shift
	fi
	if [[ ${KDIR:-} ]]; then
		:
	elif [[ ${KSRC:-} ]]; then
		needs+=("${FOR_KERNEL_BUILD[@]}")
	elif [[ $name == stock-* ]]; then
		kernel_check_stock "$name"
		needs+=("${FOR_STOCK_KERNEL[@]}")
	else
		needs+=("${FOR_KERNEL_SOURCE[@]}" "${FOR_KERNEL_BUILD[@]}")
		debian_is_at_hand && ! source_is_release "$name" || needs+=("${FOR_TARBALL[@]}")
	fi
	[[ $name != *-cfi || ${LLVM:-} ]] || needs+=("${FOR_CLANG_BUILD[@]}")
	case $HOST_ARCH:$(kernel_chosen_arch "$name") in
	arm64:*) needs+=("${FOR_ARM64_GUEST[@]}" busybox:busybox-static) ;;
	*:arm64) needs+=("${FOR_ARM64_BUILD[@]}" "${FOR_ARM64_GUEST[@]}") ;;
	*) needs+=("${FOR_X86_GUEST[@]}") ;;
	esac
	# shellcheck disable=SC2086
	need "${needs[@]}" $perf "$@"
}
