# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Build our modules and test programs for the chosen kernel, away from the sources.

# shellcheck source=scripts/lib/btf.sh
. "$TOP/scripts/lib/btf.sh"

MODULE_SOURCES=(Kbuild VERSION include module kunit)

# build_stage [NAME]: copy the sources that have changed into OUT, a directory for this kernel alone.
build_stage() {
	local files file stamp

	OUT=$BUILD/$K_NAME${1:+-$1}${STAGE_SUFFIX:-}
	files=$(cd "$TOP" && source_files "${MODULE_SOURCES[@]}" scripts/{selftests/modules,benchmarks/module})
	# Start afresh when the set of files changes, so that the copy of a deleted header is not found.
	stamp="$K_DIR $(digest <<<"$files")"
	if [[ ! -e $OUT/stamp || $(<"$OUT/stamp") != "$stamp" ]]; then
		rm -rf "$OUT"
		mkdir -p "$OUT"
		echo "$stamp" >"$OUT/stamp"
	fi
	# Compare contents, because tar and git do not keep a file's time.
	while read -r file; do
		cmp -s "$TOP/$file" "$OUT/$file" || install -D -m 644 "$TOP/$file" "$OUT/$file"
	done <<<"$files"
}

# build_kbuild DIR ARGS...
build_kbuild() {
	make -C "$K_DIR" M="$1" "${K_MAKE[@]}" -j"$JOBS" PAHOLE="$BTF_PAHOLE" W=1 "${@:2}" modules
}

# build_modules ARGS...: a warning fails it, unless it is about one of the kernel's own headers.
# Somebody else's kernel can warn of much that is not our doing, and that must not stop their work.
build_modules() {
	step "building the modules for $K_NAME" "$OUT/modules.log" build_kbuild "$OUT" "$@"
	if kernel_is_foreign; then
		grep -E "^($OUT/|[a-z]).*\.[ch]:[0-9]+:[0-9]+: warning:" "$OUT/modules.log" >&2 || true
	elif grep -i 'warning:' "$OUT/modules.log" | grep -vE '^[^:]*include/(linux|asm|trace)[^:]*\.h:' >&2; then
		rm "$OUT/stamp"	# or the next build would be up to date, and silent
		die "the build warned (see $OUT/modules.log)"
	fi
}

# Build the modules with all the tests that this kernel can take.
build_test_modules() {
	local suites=

	kernel_config_has KUNIT && suites=m
	build_modules SWGUARD_SELFTESTS=1 "CONFIG_SWGUARD_KUNIT_TEST=$suites" "$@"
	btf_add "$OUT"/swg_*.ko
}

# Build only what a user's own modules need. It has a directory to itself, because the suites change
# how swguard.ko is compiled.
build_plain_modules() {
	build_stage plain
	build_modules
}

# build_external DIR: as a user would, against installed headers and Module.symvers. The debug
# information is for the source lines of places.sh, and for BTF.
build_external() {
	local modules file root=$OUT/installed copy=$OUT/external/${1##*/}

	check_paths "$copy"
	[[ -e $1/Kbuild || -e $1/Makefile ]] || die "EXT=$1 has no Kbuild or Makefile"
	"$TOP/scripts/install" "$OUT" "$K_DIR" "$root" /usr >/dev/null
	# A fresh copy, so that nothing is written to DIR and nothing stale is loaded.
	rm -rf "$copy"
	mkdir -p "$copy"
	tar -C "$1" -c --exclude='*.ko' --exclude='*.o' --exclude=.git \
		--exclude=./build . | tar -C "$copy" -x --no-same-owner
	chmod -R u+w "$copy"
	while IFS= read -rd '' file; do
		text_clean "$file"
	done < <(find "$copy" -type f \( -name Kbuild -o -name Makefile \) -print0)
	step "building $1" "$copy.log" make -C "$K_DIR" M="$copy" "${K_MAKE[@]}" -j"$JOBS" \
		PAHOLE="$BTF_PAHOLE" KCFLAGS="-g ${KCFLAGS:-}" KCPPFLAGS="-I$root/usr/include" \
		SWGUARD_INCLUDE="$root/usr/include" \
		KBUILD_EXTRA_SYMBOLS="$(echo "$root"/usr/lib/swguard/*/Module.symvers)" modules
	mapfile -t modules < <(find "$copy" -name '*.ko')
	btf_add "${modules[@]}"
	EXTERNAL=$copy
}

# Sets PROGRAMS to a directory of the guest's test programs.
build_programs() {
	local cc=gcc

	kernel_find_tools
	PROGRAMS=$BUILD/programs-$K_ARCH
	if kernel_is_native; then
		need "${FOR_TEST_PROGRAMS[@]}"
	else
		need /usr/aarch64-linux-gnu/include/stdio.h:libc6-dev-arm64-cross
		cc=aarch64-linux-gnu-gcc
	fi
	locked "$PROGRAMS" step "building the test programs" "$PROGRAMS/build.log" \
		make -C "$TOP/scripts" -f programs.mk -j"$JOBS" O="$PROGRAMS" CC=$cc \
		HARNESS="$K_TOOLS/tools/testing/selftests" "$@"
}
