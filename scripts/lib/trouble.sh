# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Tell from a guest's console log whether its kernel stayed well.

GUEST_BOOTED='swguard-guest: booted'	# as guest/init logs it

# What a kernel says when it is unwell. A caller that reads the log itself empties this for guest_run.
GUEST_TROUBLE='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|KASAN:|general protection|Internal error:'
GUEST_TROUBLE+='|detected stall|blocked for more than|NMI received for unknown'

# Take out of a log the titles of two reports that are about faults of the kernel's own:
#
# - Many kernels wait for pmus_srcu under pmus_lock when any PMU is unregistered, and lockdep later
#   finds a circle of the kernel's own locks through those two.
# - Before 5.15, x86's frame-pointer unwinder cannot get through the trampoline of a kretprobe. Any
#   stack trace that is taken there, as KASAN does in an interrupt, has it dump the stack once.
guest_excuse_known_faults() {
	awk 'function excuse(title, what) {
			system("echo >&2 \"==> " what "\"")
			line[title] = ""
		}
		/WARNING: possible circular locking/ { circle = NR }
		circle && /-> #[0-9]+ \(/ { srcu = srcu || /pmus_srcu/; lock = lock || /pmus_lock/; ours = ours || /swg/ }
		/WARNING: kernel stack .* has bad (.bp. )?value/ { dump = NR }
		dump && /: [0-9a-f]+ \(kretprobe_trampoline\+/ { trampoline = dump }
		{ line[NR] = $0 }
		END {
			if (srcu && lock && !ours)
				excuse(circle, "lockdep has reported that perf holds pmus_lock around pmus_srcu")
			if (trampoline)
				excuse(trampoline, "the unwinder has reported that it cannot get through a kretprobe")
			for (n = 1; n <= NR; n++)
				print line[n]
		}'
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
	tail -n "+$from" "$log" | sed '/swguard-test: warnings expected/,/swguard-test: warnings over/d' |
		guest_excuse_known_faults | grep -aE -m1 -A40 "$GUEST_TROUBLE" || true
}
