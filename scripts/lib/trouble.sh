# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Find the kernel's complaints in a guest's console log.

GUEST_BOOTED='swguard-guest: booted'	# as guest/init logs it

# The titles of those complaints. A caller that reads the log itself empties this for guest_run.
GUEST_TROUBLE='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|KASAN:|general protection|Internal error:'
GUEST_TROUBLE+='|detected stall|blocked for more than|NMI received for unknown'
GUEST_TROUBLE+='|swguard-test: lockdep is off'	# as guest/run-tests logs it

# A test that provokes a warning, or a sleep under a hold, logs a mark before and after it. Take
# those titles out, and no other: a sanitizer's report between the marks still counts.
guest_excuse_provoked() {
	awk '{ line[NR] = $0 }
		/swguard-test: warnings expected/ { from = NR }
		/swguard-test: warnings over/ && from {
			for (n = from; n <= NR; n++)
				gsub(/WARNING:|BUG: (scheduling while atomic|sleeping function called)/, "", line[n])
			from = 0
		}
		/swguard-test: lockdep may go off/ { may_go_off = 1 }
		may_go_off { sub(/swguard-test: lockdep is off/, "", line[NR]) }
		END { for (n = 1; n <= NR; n++) print line[n] }'
}

# Take out of a log the titles of two reports that are about faults of the kernel's own:
#
# - Some kernels wait for pmus_srcu under pmus_lock in perf_pmu_unregister(). Lockdep then finds a
#   cycle with that step in it, and switches itself off. The default kernel has no such fault, and no
#   other step of the cycle may have a lock or a frame of ours. A caller of perf_event_alloc() or of
#   tracepoint_probe_register() is no such frame, as these two nest the kernel's locks by themselves.
# - Before 5.15, x86's frame-pointer unwinder cannot get through the trampoline of a kretprobe. Any
#   stack trace that is taken there, as KASAN does in an interrupt, has it dump the stack once.
guest_excuse_known_faults() {
	awk -v strict="$([[ $K_NAME != "$DEFAULT_SERIES" ]] || echo 1)" '
		function excuse(title, what) {
			system("echo >&2 \"==> " what "\"")
			sub(/WARNING:/, "", line[title])
		}
		{ line[NR] = $0 }
		/WARNING: possible circular locking/ { cycle = NR; step = ""; unregisters = lock = ours = 0 }
		cycle && /-> #[0-9]+ \(/ { step = $0; caller = 0; lock = lock || /\(pmus_lock\)/; ours = ours || /swg/ }
		cycle && step ~ /pmus_srcu\)/ { unregisters = unregisters || /perf_pmu_unregister\+/ }
		cycle && / (perf_event_alloc|tracepoint_probe_register)\+/ { caller = 1 }
		cycle && step && step !~ /pmus_srcu\)/ && !caller { ours = ours || /\[swg/ }
		cycle && /other info that might help us debug this/ {
			if (unregisters && lock && !ours && !strict) {
				excuse(cycle, "lockdep has found pmus_lock held around pmus_srcu, and checked nothing after that")
				lockdep_excused = 1
			}
			cycle = 0
		}
		lockdep_excused { sub(/swguard-test: lockdep is off/, "", line[NR]) }
		/WARNING: kernel stack .* has bad (.bp. )?value/ { dump = NR }
		dump && /: [0-9a-f]+ \(kretprobe_trampoline\+/ {
			excuse(dump, "the unwinder has reported that it cannot get through a kretprobe")
			dump = 0
		}
		END { for (n = 1; n <= NR; n++) print line[n] }'
}

# Print the first complaint in the kernel's log. A kernel that is not one of ours may well dislike
# the emulated machine, so what such a kernel says while it boots is only mentioned.
guest_find_trouble() {
	local log=$GUEST/console.log from=1 early

	if kernel_is_foreign || [[ ${GUEST_SURVIVES_WARNINGS:-} ]]; then
		from=$(grep -anm1 "$GUEST_BOOTED" "$log" | cut -d: -f1) || from=1
		early=$(head -n $((from - 1)) "$log" | grep -aE -m1 "$GUEST_TROUBLE") &&
			say "while it booted, the kernel said: ${early%$'\r'}"
	fi
	tail -n "+$from" "$log" | guest_excuse_provoked | guest_excuse_known_faults |
		grep -aE -m1 -A40 "$GUEST_TROUBLE" || true
}
