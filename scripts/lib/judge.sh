# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guests of scripts/conform. Each has one guard, which may take it down.

RULES=(level refuse nest per-CPU preempt clean-refusal release resched interrupted preempted migrated)
MARK='conform: next:'	# as guest/judge logs it
WARNED='conform: the refusal has warned'

# Print the first splat on standard input, and succeed if there is one.
judge_show_splat() {
	grep -aE -m1 -A40 "$GUEST_TROUBLE"
}

# Copy a log, with WARNED in place of the title of a WARN() that kunit/conform/measure.c has provoked.
judge_excuse_refusals() {
	awk -v warned="$WARNED" '
		{ line[NR] = $0 }
		/conform: get$/ { from = NR }
		/conform: refused$/ {
			for (n = from; n <= NR; n++)
				if (sub(/WARNING: .*CPU[:#].*/, warned, line[n]))
					break
		}
		END { for (n = 1; n <= NR; n++) print line[n] }'
}

# judge_run SECONDS JOB: the job logs $MARK before it loads what is under study. What the kernel has
# said until then is only shown. The rest of its log is left in $GUEST/later.log.
judge_run() {
	local status=0 early

	GUEST_SURVIVES_WARNINGS=1 GUEST_TROUBLE='' guest_run "$@" >/dev/null || status=$?
	sed -n "/$MARK/,\$p" "$GUEST/console.log" | tr -d '\r' | judge_excuse_refusals >"$GUEST/later.log"
	early=$(sed "/$MARK/,\$d" "$GUEST/console.log" | tr -d '\r' | grep -aE "$GUEST_TROUBLE") || true
	if [[ $early && ! ${JUDGE_SHOWN_EARLY:-} ]]; then
		printf 'The kernel complained before any guard was loaded (see %s):\n%s\n\n' \
			"$GUEST/console.log" "$early" >&2
		JUDGE_SHOWN_EARLY=1
	fi
	return $status
}

# judge_steps DIR GUARD WORDS STEP...: sets the caller's "death" to how the guest has died, if it has,
# and "error" to what guard_init() has returned, if the kernel lacks the guard.
judge_steps() {
	local parameters limit

	parameters=$(design_parse "$3")
	# Each holder that the design admits adds places to every sweep.
	[[ $parameters =~ depth=([0-9]+) ]]
	limit=${LIMIT:-$((300 + 10 * (BASH_REMATCH[1] - 1)))}
	guest_begin "$OUT/$1"
	guest_add modules "$OUT"/{swguard_kunit,swguard_conform,"conform_$2"}.ko
	guest_add tests "$TOP/scripts/guest/judge"
	# A kernel that chooses its preemption at boot must preempt, or three rules cannot be judged.
	GUEST_APPEND="preempt=full ${GUEST_APPEND:-}" GUEST_CPUS=2 GUEST_MEMORY=768 \
		judge_run "$limit" "insmod /modules/swguard_kunit.ko &&
		insmod /modules/swguard_conform.ko $parameters && /tests/judge $2 ${*:4}" ||
		death=$GUEST_FAULT
	if [[ $death == "the job failed" ]] || ! grep -aq '^next|' "$GUEST/output"; then
		judge_show_splat <"$GUEST/later.log" >&2 || true
		die "the guest did not get as far as a verdict"
	fi
	error=$(sed -n 's/^init|//p' "$GUEST/output")
	[[ ! $error || $2 != file ]] || die "guard_init() returned $error"
}

# judge_measure GUARD none|no-nmi: set MEASURED to its words, and FITS to "yes" or "no" for whether it
# keeps the rules at rest by them. MEASURED_TEXT says both for the user, or why they are empty.
#
# The measurement does things that a guard need not allow, so no splat counts here. It has a guest of
# its own because lockdep reports only once.
# shellcheck disable=SC2034
judge_measure() {
	local death='' error parameters

	judge_steps "guest-$1-design" "$1" "$2" measure
	MEASURED='' FITS='' MEASURED_TEXT=${death:+unknown, as $death}${error:+unavailable}
	parameters=$(sed -n 's/^design|//p' "$GUEST/output")
	[[ $parameters ]] || return 0
	if grep -aq "$WARNED" "$GUEST/later.log" && ! grep -aq WARNING: "$GUEST/later.log"; then
		parameters+=' warns_once=1'
	fi
	MEASURED=$(design_words "$parameters")
	FITS=$(sed -n 's/^fits|//p' "$GUEST/output")
	MEASURED_TEXT=$MEASURED
	[[ $FITS == yes ]] || MEASURED_TEXT+=' (broken at rest)'
}

# judge_rules GUARD WORDS: print a row for each rule: guard|rule|verdict|expected|seen.
judge_rules() {
	local death='' error rule

	judge_steps "guest-$1" "$1" "$2" "${RULES[@]}"
	if [[ $error ]]; then
		for rule in "${RULES[@]}"; do
			echo "$1|$rule|unavailable||this kernel does not export it"
		done
		return
	fi
	judge_show_splat <"$GUEST/later.log" >&2 || true
	# A splat or a death breaks the rule that was running, whatever else that rule has found.
	awk -F'|' -v OFS='|' -v guard="$1" -v mark="$MARK" -v trouble="$GUEST_TROUBLE" -v death="$death" \
		-v words="$2" -v warned="$WARNED" '
		NR == FNR && $1 == "next" { last = $2 }
		NR == FNR && $1 == "verdict" { verdict[$2] = $3; expected[$2] = $4; seen[$2] = $5 }
		NR == FNR { next }
		match($0, mark " *") { rule = substr($0, RSTART + RLENGTH) }
		index($0, warned) { has_warned = 1 }
		rule && $0 ~ trouble && !(rule in fault) {
			gsub(/^\[[ 0-9.]*\] *|\|/, "")
			fault[rule] = "the kernel said: " $0
		}
		END {
			if (words ~ /warns-once/ && !has_warned && "refuse" in verdict && !("refuse" in fault))
				fault["refuse"] = "no warning from the first refusal"
			if (death && last && !(last in fault))
				fault[last] = death
			for (rule in fault) {
				seen[rule] = fault[rule] (verdict[rule] == "BROKEN" ? "; " seen[rule] : "")
				verdict[rule] = "BROKEN"
				if (!(rule in expected))
					expected[rule] = "no warning, crash or hang"
			}
			for (rule in verdict)
				print guard, rule, verdict[rule], expected[rule], seen[rule]
		}' "$GUEST/output" "$GUEST/later.log"
}
