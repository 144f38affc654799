# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash source-path=SCRIPTDIR
# All that a script needs to build for a kernel and boot it.
#
# The functions of this library pass their state in the variables below. Any other upper-case
# name is a constant, or belongs to one file. The manual has the variables that users set.
#
# Set when the library is loaded:
#   TOP           the checkout
#   BUILD         where everything but kernels is built: $SWGUARD_BUILD, or build/ in the checkout
#   CACHE         where kernels, their sources and package lists are kept
#   HOST_ARCH     this machine's architecture, by the kernel's name for it
#   JOBS          how many compilers or guests run at once
#
# Set by kernel_select and each kernel_use_* function:
#   K_NAME        the kernel's name, such as 6.12, stock-6.1 or custom
#   K_ARCH        x86_64, i386 or arm64
#   K_DIR         the directory that modules are built against
#   K_IMAGE       the file that QEMU boots
#   K_SRC         the kernel's source tree; empty for a stock kernel
#   K_MAKE        an array of variables for make: ARCH, and perhaps CROSS_COMPILE or LLVM
#
# Set by the function that is named:
#   K_TOOLS       kernel_find_tools: the tree that has checkpatch, kunit.py and the kselftest harness
#   OUT           build_stage: the copy of our sources for this kernel, and the modules built there
#   K_MODULES     modules_find: the directory that has the index of the kernel's own modules
#   PROGRAMS      build_programs: the directory whose bin/ has the guest's programs
#   EXTERNAL      build_external: where a user's modules were built. suites_build empties it.
#   GUEST         guest_begin: the directory of the guest that is being put together, and its logs
#   QEMU          guest_machine, guest_prepare: an array, the emulator's command line
#   GUEST_FAULT   guest_run: why the run failed
#   COUNTS        suites_start: an array of the count files that suites_finish adds up
#   SCRIPT_COPY   session_read_script: a temporary file that has the user's script
#   COMPARE_SIDE  compare_run: 1 or 2, while the job runs on that one of two kernels
#   SUDO          find_root: an array, the command prefix that runs a command as root
#   WORK          in_fresh_directory, in selftests/tap.sh: a test case's temporary directory
#
# Set by the caller, usually for a single call:
#   GUEST_CPUS    how many CPUs are present (default 4)
#   GUEST_POSSIBLE  how many are possible, if several are present on x86 (default: twice as many)
#   GUEST_MEMORY  the guest's memory in MiB (default 1536)
#   GUEST_X86_CPU, GUEST_ARM64_CPU  the CPU that QEMU emulates
#   GUEST_TCG     "parallel" for a host thread for each CPU, or "icount" for a clock of instructions
#   GUEST_APPEND  more words for the kernel's command line
#   GUEST_SURVIVES_WARNINGS  not empty to let the guest go on after a warning, which still fails the run
#   GUEST_STREAMS a descriptor for the guest's second port; its third then goes to standard error
#   K_DEBUG_INFO  not empty to have kernel_select build with debug information
#   K_FOR_PROGRAMS  the same, for configs/programs.config
#   STAGE_SUFFIX  the end of the name of OUT, to tell apart kernels that have one name
#   LIMIT         how many seconds a guest of suites_start may run (default 1800)
#   MAY_SKIP      not empty if the tests are a user's, and may skip on the default kernel
#   EPILOGUE      a command that results_run runs in the guest after the tests
#   DIE_STATUS    the exit status of die (default 1)
#   TAP_LOG       the file in which tap_case keeps a case's output

. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
check_paths "$TOP" "$BUILD"
. "$TOP/scripts/lib/kernel.sh"
. "$TOP/scripts/lib/build.sh"
. "$TOP/scripts/lib/guest.sh"
. "$TOP/scripts/lib/results.sh"
. "$TOP/scripts/lib/places.sh"
