# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The command lines of scripts/conform and scripts/run, which are made for git bisect run. Their
# options alone choose the kernel, so that a KDIR in somebody's environment does not.

options_begin() {
	KERNEL='' KSRC='' KCONFIG='' KDIR='' KIMAGE=''
}

options_kernel_help() {
	cat <<END
KERNEL is the default test kernel, or one of:
  --kernel NAME               ${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]},
                              or a release from kernel.org, such as v6.6.50
  --ksrc DIR [--config FILE]  a source tree, built incrementally outside it
  --kdir DIR --kimage FILE    a built kernel
END
}

# git bisect run gives up at this status.
wrong_call() {
	verdict=128
	DIE_STATUS=128 die "$* (try --help)"
}

# options_take_kernel OPTION VALUE: any other option is unknown.
options_take_kernel() {
	case $1 in
	--kernel) KERNEL=$2 ;;
	--ksrc) KSRC=$2 ;;
	--config) KCONFIG=$2 ;;
	--kdir) KDIR=$2 ;;
	--kimage) KIMAGE=$2 ;;
	*) wrong_call "unknown argument $1" ;;
	esac
}

options_check_kernel() {
	local path

	case ${KERNEL:+k}${KSRC:+s}${KCONFIG:+c}${KDIR:+d}${KIMAGE:+i} in
	'' | k | s | sc | di) ;;
	*) wrong_call "give --kernel, or --ksrc with or without --config, or both --kdir and --kimage" ;;
	esac
	[[ ! $KERNEL || " ${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]} " == *" $KERNEL "* ]] ||
		source_is_release "$KERNEL" || wrong_call "no kernel $KERNEL"
	[[ ! $KSRC || -e $KSRC/kernel/fork.c ]] || wrong_call "$KSRC is not a kernel source tree"
	for path in "$KCONFIG" "$KDIR" "$KIMAGE"; do
		[[ ! $path || -e $path ]] || wrong_call "$path does not exist"
	done
}

# options_done [CLEAN_UP]: from here on the script exits with $verdict, whatever ends it. Until
# that is set to something else, it tells git bisect run to skip the commit.
options_done() {
	verdict=125
	# shellcheck disable=SC2064
	trap "${1:-true}; exit \$verdict" EXIT
	trap 'verdict=130; exit' INT
	trap 'verdict=143; exit' TERM
}
