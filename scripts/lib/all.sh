# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# All that a script needs to build for a kernel and boot it.

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
check_paths "$TOP" "$BUILD"
. "$TOP/scripts/lib/kernel.sh"
. "$TOP/scripts/lib/build.sh"
. "$TOP/scripts/lib/guest.sh"
. "$TOP/scripts/lib/results.sh"
