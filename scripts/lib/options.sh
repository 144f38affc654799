# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# The command lines of scripts/conform and scripts/run, which are made for git bisect run. Their
# options alone choose the kernel, so that a KDIR in somebody's environment does not.

# CHOSEN has each --kernel, --ksrc or --kdir, as OPTION=VALUE.
options_begin() {
	CHOSEN=() CONFIGS=() IMAGES=()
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
	--kernel | --ksrc | --kdir) CHOSEN+=("$1=$2") ;;
	--config) CONFIGS+=("$2") ;;
	--kimage) IMAGES+=("$2") ;;
	*) wrong_call "unknown argument $1" ;;
	esac
}

# options_count OPTION
options_count() {
	printf '%s\n' "${CHOSEN[@]}" | grep -c -- "^$1=" || true
}

# options_choose 0|1: set the variables of kernel_select. One --config serves both trees.
options_choose() {
	local chosen=${CHOSEN[$1]:-} first_or_last=$((-$1))

	KERNEL='' KSRC='' KCONFIG='' KDIR='' KIMAGE=''
	case $chosen in
	--kernel=*) KERNEL=${chosen#*=} ;;
	--ksrc=*) KSRC=${chosen#*=} && ((!${#CONFIGS[@]})) || KCONFIG=${CONFIGS[first_or_last]} ;;
	--kdir=*) KDIR=${chosen#*=} KIMAGE=${IMAGES[first_or_last]} ;;
	esac
}

# Leaves the first kernel chosen.
options_check_kernel() {
	local side fault

	((${#CHOSEN[@]} <= 2)) || wrong_call "give one kernel, or two to compare"
	((${#IMAGES[@]} == $(options_count --kdir))) || wrong_call "give --kdir and --kimage together"
	((${#CONFIGS[@]} <= $(options_count --ksrc))) || wrong_call "each --config needs a --ksrc"
	for side in 1 0; do
		options_choose $side
		[[ ! $KERNEL || " ${BOOTED_KERNELS[*]} ${STOCK_KERNELS[*]} " == *" $KERNEL "* ]] ||
			source_is_release "$KERNEL" || wrong_call "no kernel $KERNEL"
		fault=$(kernel_check_choice 2>&1) || wrong_call "${fault#*: }"
	done
}

# options_done [CLEAN_UP]: from here on the script exits with $verdict, whatever ends it. A failure
# that another commit of the kernel would not mend has to stop git bisect run, so that is the default.
options_done() {
	verdict=128
	# shellcheck disable=SC2064
	trap "${1:-true}; exit \$verdict" EXIT
	trap 'verdict=130; exit' INT
	trap 'verdict=143; exit' TERM
}

# From here on, a failure may be the fault of the kernel's commit, which git bisect run should skip.
options_blame_kernel() {
	verdict=125
}
