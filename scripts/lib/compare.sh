# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Do one job on the two kernels of the command line, and print the difference of its outputs.

compare_is_wanted() {
	((${#CHOSEN[@]} == 2))
}

# compare_note_end STATUS|unwell: the job says that it has run, and how that ended. Its exit status
# cannot, as a user's script may itself return 125.
compare_note_end() {
	[[ ! ${COMPARE_SIDE:-} ]] || echo "$1" >"$COMPARED/$COMPARE_SIDE.end"
}

# compare_side 1|2 JOB...: with that side's kernel chosen.
compare_side() {
	COMPARE_SIDE=$1
	# Any two kernels of the user's have one name, and would each rebuild the other's modules.
	[[ $1 == 1 || $KERNEL ]] || STAGE_SUFFIX=-2
	"${@:2}"
}

# compare_run JOB...: the job calls options_done, and compare_note_end.
compare_run() {
	local side status labels=() well=1

	COMPARED=$(mktemp -d)
	options_done "rm -rf ${COMPARED@Q} ${SCRIPT_COPY:+${SCRIPT_COPY@Q}}"
	for side in 1 2; do
		options_choose $((side - 1))
		labels+=(--label "$KERNEL$KSRC$KDIR${KCONFIG:+ with $KCONFIG}")
		say "kernel $side of 2: ${labels[-1]}"
		# In a condition, the job would go on after its own errors.
		set +e
		(
			set -e
			compare_side $side "$@"
		) >"$COMPARED/$side"
		status=$?
		set -e
		[[ -e $COMPARED/$side.end ]] || { verdict=$status && exit; }
		status=$(<"$COMPARED/$side.end")
		[[ $status != unwell ]] || well='' status='none, as the kernel warned, crashed or hung, or time ran out'
		[[ $status == 0 ]] || echo "exit status: $status" >>"$COMPARED/$side"
	done
	verdict=1
	diff -au "${labels[@]}" "$COMPARED"/{1,2} || exit
	[[ $well ]] || die "the outputs agree, but neither run ended well"
	say "the outputs agree"
	verdict=0
}
