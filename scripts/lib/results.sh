# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Run tests in a guest and count them. A count file has the line PASSED FAILED SKIPPED. Its other
# lines begin with "#", and say what has failed, so that the end of a long run can repeat them.

# results_begin_kunit DIR: a guest with the modules, which is all that KUnit suites need.
results_begin_kunit() {
	need python3:python3
	kernel_find_tools
	guest_begin "$1"
	guest_add modules "$OUT"/*.ko
	# Debug information is most of a module's size, and the tests load some a hundred times.
	"$(kernel_tool_prefix)strip" -g "$GUEST"/root/modules/*.ko
	guest_add_kunit
	guest_add tests "$TOP"/scripts/guest/{run-tests,kunit-log}
}

# results_begin DIR: the same, with the test programs and the tools that they drive.
results_begin() {
	results_begin_kunit "$1"
	guest_add tests "$TOP"/scripts/selftests/*.sh "$TOP"/docs/{perf,questions,reentry}.md "$PROGRAMS"/bin/*
	guest_add tests/0.1.0 "$TOP"/scripts/selftests/released/0.1.0/{probes,swguard_hit}
	guest_add tests/0.2.0 "$TOP"/scripts/selftests/released/0.2.0/{probes,facts_hit}
	guest_add tests/ftrace "$K_TOOLS"/tools/testing/selftests/ftrace/test.d/{functions,kprobe/*.tc,dynevent/*.tc}
	cp "$K_DIR/.config" "$GUEST/root/tests/config"
	guest_add tests "$OUT/module/features.h"
	# What the hit path calls outside the module.
	comm -12 <(readelf -rW "$OUT/swguard.ko" | sed -n "/'.rela.kprobes.text'/,/^\$/p" |
		awk '{ print $5 }' | sort -u) \
		<(readelf -sW "$OUT/swguard.ko" | awk '$7 == "UND" { print $8 }' | sort -u) \
		>"$GUEST/root/tests/callees"
	guest_add_manual_tools
	if kernel_is_native; then
		guest_add_libraries "$PROGRAMS"/bin/*
		guest_add_tool objdump binutils
	fi
}

# If the guest has died inside a KUnit module, complete results.ktap from the console's log.
results_recover() {
	local begun

	begun=$(grep -ac '^    # Subtest: ' "$GUEST/results.ktap") || return 0
	[[ ${*:begun:1} =~ \.ko(:|$) && $(grep -acE '^(not )?ok ' "$GUEST/results.ktap") -lt $begun ]] ||
		return 0
	# Drop whatever the guest has had time to print of this module's results.
	awk -v begun="$begun" '{ print } /^    # Subtest: / && ++n == begun { exit }' \
		"$GUEST/results.ktap" >"$GUEST/recovered"
	tac "$GUEST/console.log" | sed '/swguard-test: suites begin/,$d' | tac |
		"$TOP/scripts/guest/kunit-log" | sed 's/^/    /' >>"$GUEST/recovered"
	mv "$GUEST/recovered" "$GUEST/results.ktap"
}

results_progress() {
	awk -v guest="$K_NAME, ${GUEST##*/}" '/^    # Subtest: / { program = $3; cases = 0 } /^ +(not )?ok / { cases++ }
		END { print guest ": " (program ? program ", " cases " cases done" : "booting") }' "$GUEST/results.ktap"
}

# results_line PASSED FAILED SKIPPED: the count line. The default kernel can run every test of ours,
# so a skip there hides a fault, and counts as a failure.
results_line() {
	if (($3)) && [[ $K_NAME == "$DEFAULT_SERIES" && ! ${MAY_SKIP:-} ]]; then
		echo "# $K_NAME: no test may be skipped on this kernel"
		set -- "$1" $(($2 + $3)) 0
	fi
	echo "$*"
}

# results_name_failures WHERE FILE: each failed case of a TAP file, after the last that it printed.
results_name_failures() {
	awk -v where="$1" '
		{ sub(/^ */, ""); line[NR] = $0 }
		/^not ok / {
			for (n = NR - 10 > result ? NR - 10 : result + 1; n < NR; n++)
				if (line[n] !~ /^(1\.\.|KTAP |# [^ ]+ took )/)
					print "#     " line[n]
			print "# " where ": " $0
		}
		/^(not )?ok / { result = NR }' "$2"
}

# The same for a guest, which can also fail by hanging, or by what its kernel says.
results_name_guest_failures() {
	results_name_failures "$K_NAME, ${GUEST##*/}" "$GUEST/results.ktap"
	guest_find_trouble 2>/dev/null | sed -n '1s/^/#     /p'
	echo "# failed: $(results_progress); see $GUEST"
}

# results_run SECONDS SETUP ITEM...: leaves results.ktap and count in the guest's directory.
results_run() {
	local status=0 passed failed skipped summary

	with_signs_of_life results_progress \
		guest_run "$1" "$2 && /tests/run-tests ${*:3} && ${EPILOGUE:-true}" | tee "$GUEST/results.ktap" |
		sed -un "s|^\(\(not \)\?ok\) [0-9]* |    $K_NAME: \1 |p" || status=1
	((!status)) || results_recover "${@:3}"

	# kunit.py fails if every case was skipped, as all of one guest's can be on a small kernel.
	python3 -B "$K_TOOLS/tools/testing/kunit/kunit.py" parse "$GUEST/results.ktap" >"$GUEST/parsed" ||
		grep -aqE 'Testing complete.* tests: skipped: [0-9]+$' "$GUEST/parsed" || status=1
	summary=$(grep -a 'Testing complete' "$GUEST/parsed") || true
	passed=$(grep -oP 'passed: \K\d+' <<<"$summary") || true
	failed=$(grep -oP '(failed|crashed): \K\d+' <<<"$summary" | paste -sd+) || true
	skipped=$(grep -oP 'skipped: \K\d+' <<<"$summary") || true
	failed=$((${failed:-0}))
	if ((status)); then
		grep -av '\[PASSED\]' "$GUEST/parsed" | tail -n 80 >&2
		((failed)) || failed=1
	fi
	sed -n "s/^ *ok [0-9]* \(- \)\?\(.* # SKIP\)/    ${K_NAME}: \2/p" "$GUEST/results.ktap"
	{
		((!failed)) || results_name_guest_failures
		results_line "${passed:-0}" "$failed" "${skipped:-0}"
	} >"$GUEST/count"
}

# results_count_tap FILE: the count file for flat TAP. A case that never reported has failed.
results_count_tap() {
	results_name_failures "${1##*/}" "$1"
	awk '/^1\.\./ { planned = substr($0, 4) } /^ok .*# SKIP/ { s++; next } /^ok/ { p++ } /^not ok/ { f++ }
		END {
			if (!planned || p + f + s < planned)
				print "# " FILENAME " ends early"
			print p + 0, planned ? planned - p - s : 1, s + 0
		}' "$1"
}

# results_sum FILE...: each is a count file, or what this has printed. A file that is missing is a
# run that did not finish.
results_sum() {
	local file

	for file; do
		cat "$file" 2>/dev/null || printf '# %s was never written\n0 1 0\n' "$file"
	done | awk '/^#/ { print; next } { gsub(/[a-z,]/, ""); p += $1; f += $2; s += $3 }
		END { printf "%d passed, %d failed, %d skipped\n", p, f, s; exit f || !p }'
}
