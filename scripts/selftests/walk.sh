#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# Run the walk of docs/reentry.md as it is written.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/tap.sh"
. "$(dirname "$0")/manual.sh"

manual_extract /tests/reentry.md
# On PREEMPT_RT no softirq can interrupt the example, which has preemption off.
! grep -qx CONFIG_PREEMPT_RT=y /tests/config || sed -i 's/softirq strike/hardirq strike/' ./*.expect
set -- *.sh
echo "1..$#"
for recipe; do
	tap_case "${recipe%.sh}" manual_run "${recipe%.sh}"
done
