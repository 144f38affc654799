#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The Makefile and the scripts' library, as a user's machine meets them. Runs on the host,
# prints TAP, and loads nothing.
# shellcheck source-path=SCRIPTDIR disable=SC2317

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/selftests/tap.sh"

copy_sources() {
	mkdir -p "$1"
	(cd "$TOP" && source_files Makefile "${MODULE_SOURCES[@]}" scripts | xargs -d '\n' cp --parents -t "$1")
}

# fails PATTERN COMMAND...: with one line that matches, and no other but make's own.
fails() {
	if "${@:2}" >"$WORK/out" 2>&1; then
		die "succeeded: ${*:2}"
	fi
	expect 1 "$1" "$WORK/out"
	expect 0 'No rule to make target' "$WORK/out"
}

a_path_with_a_space_gets_one_clear_error() {
	local target

	copy_sources "$WORK/my sources"
	copy_sources "$WORK/plain"
	find "$WORK" | sort >"$BUILD/host-before"
	for target in all install demo test; do
		fails 'space or a colon: .*/my sources' make -C "$WORK/my sources" KDIR="$STOCK" $target
	done
	fails 'space or a colon: .*/my linux' make -C "$WORK/plain" KDIR="$WORK/my linux"
	fails 'space or a colon: .*/a:b' env XDG_CACHE_HOME="$WORK/a:b" make -C "$WORK/plain" demo
	rm "$WORK/out"
	find "$WORK" | sort | diff "$BUILD/host-before" -
}

# A tiny kernel is quick to prepare, and leaves out most of the module too.
prepare_clang_kernel() {
	local make=(make -s -C "$SOURCE" O="$1" -j"$JOBS" "${@:2}")

	[[ -e $1/ready ]] && return
	"${make[@]}" tinyconfig
	"$SOURCE/scripts/config" --file "$1/.config" -e 64BIT -e MODULES
	"${make[@]}" olddefconfig modules_prepare
	touch "$1/ready"
}

# builds_for_clang NAME MAKE_VARIABLE [TARGET]: through a ~ that no shell has expanded.
builds_for_clang() {
	local kernel

	kernel=$CACHE/kernel/$1-$(digest <<<"$SOURCE $(clang --version)")
	locked "$kernel" prepare_clang_kernel "$kernel" "$2"
	copy_sources "$WORK/sources"
	ln -s "$kernel" "$WORK/linux"
	# shellcheck disable=SC2088
	HOME=$WORK KBUILD_MODPOST_WARN=1 make -C "$WORK/sources" -j"$JOBS" 'KDIR=~/linux' "${@:3}"
	readelf -p .comment "$WORK/sources/swguard.ko" >"$WORK/comment"
	expect + clang "$WORK/comment"
}

a_kernel_built_with_llvm_is_built_for() {
	builds_for_clang llvm LLVM=1
}

a_kernel_built_with_clang_alone_is_built_for_and_gets_compile_commands() {
	builds_for_clang clang CC=clang compile_commands.json
	expect 1 "\"file\": \"$WORK/sources/module/core/context.c\"" "$WORK/sources/compile_commands.json"
}

# exports DIR NAMESPACE: what swguard.ko exports in that namespace.
exports() {
	awk -F '\t' -v namespace="$2" '$3 ~ /(^|\/)swguard$/ && $5 == namespace { print $2 }' \
		"$1/Module.symvers" | sort
}

# The kernel has KUnit, which must not be enough to bring the internal exports.
internals_are_exported_only_to_our_suites() {
	kernel_use_named "$DEFAULT_KERNEL"
	sed -n 's/^ \* \(swguard_[a-z_]*\)() - .*/\1/p; s/^DECLARE_[A-Z_]*(\(.*\));/\1/p' \
		"$TOP"/include/swguard/{swguard,inline}.h | sort >"$WORK/public"
	expect + . "$WORK/public"

	build_plain_modules
	exports "$OUT" '' | diff "$WORK/public" -
	expect 0 SWGUARD_INTERNAL "$OUT/Module.symvers"

	build_stage
	build_test_modules
	exports "$OUT" '' | diff "$WORK/public" -
	[[ $(exports "$OUT" SWGUARD_INTERNAL) ]]
}

a_member_that_can_be_no_field_is_a_compile_error() {
	echo 'obj-m += odd.o' >"$WORK/Kbuild"
	cat >"$WORK/odd.c" <<-END
		#include <swguard/field.h>
		struct odd { int fine; u8 bytes[8]; long longs[1]; struct { long l; } nested; char grid[2][4]; };
		#define F(member) SWGUARD_FIELD(struct odd, member)
		struct swguard_field fields[] = { F(fine), F(bytes), F(longs), F(nested), F(grid) };
	END
	fails 'bytes is not an integer, a pointer or an array of char"$' \
		make -C "$STOCK" M="$WORK" KCPPFLAGS="-I$TOP/include" odd.o
	expect 4 'error: ' "$WORK/out"
	expect 4 'error: static assertion failed: "(bytes|longs|nested|grid) is not' "$WORK/out"
}

# breaks_structure FILE HEADER COMPLAINT
breaks_structure() {
	rm -rf "$WORK/sources"
	copy_sources "$WORK/sources"
	echo "#include \"$2\"" >>"$WORK/sources/module/$1"
	fails "$3" "$WORK/sources/scripts/structure"
}

an_include_against_the_design_is_named() {
	"$TOP/scripts/structure"
	breaks_structure sources/kprobe.c perf/pmu.h 'sources/kprobe.c may not include module/perf/pmu.h'
	breaks_structure core/record.c perf/storm.h 'core/record.c may not include'
	breaks_structure perf/pmu.c sources/kinds.h 'perf/pmu.c may not include'
	breaks_structure trace/hit_event.c ../control/parse.h 'trace/hit_event.c may not include'
	breaks_structure fields/fetch.c trace/format.h 'fields/fetch.c may not include'
	breaks_structure borrowed/kallsyms.c compat/base.h 'borrowed/kallsyms.c may not include'
	breaks_structure borrowed/new.h borrowed/kallsyms.h 'borrowed/new.h does not say what it assumes'
	breaks_structure core/refusal_log.c core/probe.h 'tsort: module/core/refusal_log$'
}

the_scripts_take_a_quoted_tilde() {
	ln -s "$STOCK" "$WORK/linux"
	echo MZ >"$WORK/image"
	# shellcheck disable=SC2088
	HOME=$WORK KDIR='~/linux' KIMAGE='~/image' "$TOP/scripts/kernel" >"$WORK/out"
	expect 1 "KIMAGE=$WORK/image " "$WORK/out"
}

a_failed_step_shows_the_line_that_failed() {
	fails 'openssl: not found' bash -c ". '$TOP/scripts/lib/common.sh'
		step building '$WORK/log' sh -c 'seq 99; echo sh: 1: openssl: not found; seq 99; false'"
}

# Stand-ins for apt, whose security suite has the package, and is there once the file "mended" is.
fake_apt() {
	mkdir "$WORK/bin"
	cat >"$WORK/bin/apt-get" <<-END
		#!/bin/sh
		case \$* in
		indextargets*) echo bookworm file:/mirror/debian/ ;;
		*) ! grep -q security "$WORK"/swguard/apt/bookworm/sources.list || [ -e "$WORK/mended" ] ;;
		esac
	END
	cat >"$WORK/bin/apt-cache" <<-END
		#!/bin/sh
		grep -q 'debian-security/ bookworm-security' "$WORK"/swguard/apt/bookworm/sources.list &&
			echo 'Version: 1'
	END
	chmod +x "$WORK"/bin/*
}

package_lists_that_failed_are_not_kept() {
	local look_up=(env PATH="$WORK/bin:$PATH" XDG_CACHE_HOME="$WORK" bash -c
		". '$TOP/scripts/lib/all.sh'; debian_version bookworm linux")

	fake_apt
	fails "Add Debian's security suite" "${look_up[@]}"
	touch "$WORK/mended"
	[[ $("${look_up[@]}") == 1 ]]
}

# This apt finds a lock taken at its first try of each command.
another_apt_is_waited_for() {
	mkdir "$WORK/bin"
	cat >"$WORK/bin/apt-get" <<-END
		#!/bin/sh
		mkdir "$WORK/\$2" 2>/dev/null && echo "E: Could not get lock /\$2. It is held by process 1" && exit 100
		echo "\$2" >>"$WORK/done"
	END
	chmod +x "$WORK/bin/apt-get"
	PATH=$WORK/bin:$PATH XDG_CACHE_HOME=$WORK bash -c ". '$TOP/scripts/lib/all.sh'
		find_root() { SUDO=(); }; need nonesuch:nonesuch" 2>"$WORK/out"
	expect 2 'waiting for another package manager: .* held by process 1' "$WORK/out"
	[[ $(xargs <"$WORK/done") == 'update install' ]]
}

a_new_selftest_runs_without_being_listed() {
	copy_sources "$WORK/sources"
	echo 'SELFTEST_MAIN(modules_load)' >"$WORK/sources/scripts/selftests/novel.c"
	cp "$WORK"/sources/scripts/selftests/{tools,later}.sh
	[[ $(bash -c ". '$WORK/sources/scripts/lib/all.sh'; . \$TOP/scripts/lib/suites.sh
		suites_unlisted" | xargs) == *'later.sh'*'novel'* ]]
}

need "${FOR_LLVM_BUILD[@]}" "${FOR_KERNEL_BUILD[@]}"
SOURCE=$(kernel_source "$DEFAULT_SERIES")
kernel_use_named stock-6.12
STOCK=$K_DIR
unset KERNEL KSRC KDIR KIMAGE LLVM
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-case.log

set +e
set -- a_path_with_a_space_gets_one_clear_error the_scripts_take_a_quoted_tilde \
	a_failed_step_shows_the_line_that_failed package_lists_that_failed_are_not_kept another_apt_is_waited_for \
	a_new_selftest_runs_without_being_listed a_member_that_can_be_no_field_is_a_compile_error \
	internals_are_exported_only_to_our_suites an_include_against_the_design_is_named
[[ ${SHORT:-} ]] || set -- "$@" a_kernel_built_with_llvm_is_built_for \
	a_kernel_built_with_clang_alone_is_built_for_and_gets_compile_commands
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory "$case"
done
