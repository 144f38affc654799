#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Getting kernels, perf and tools on a machine that is not Debian. Runs on the host, and prints TAP.
# The tarballs here have a few files each; "make fresh" builds and boots a whole one.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2016

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/selftests/tap.sh"
. "$TOP/scripts/selftests/host/dkms.sh"

# Make a PATH that has this machine's programs, less those that are named.
path_without() {
	mkdir "$WORK/bin"
	cp -sn /usr/bin/* /usr/sbin/* "$WORK/bin" 2>/dev/null || true
	(cd "$WORK/bin" && rm -f -- apt-get "$@")
}

# elsewhere COMMAND: run a command of the library without apt, on a cache and a mirror of its own.
elsewhere() {
	XDG_CACHE_HOME=$WORK/cache KERNEL_MIRROR=file://$WORK/mirror/ \
		bash -c ". '$TOP/scripts/lib/all.sh'; PATH=$WORK/bin; $1" >"$WORK/out" 2>"$WORK/errors"
}

# refused PATTERN COMMAND
refused() {
	! elsewhere "$2" || die "succeeded: $2"
	expect 1 "$1" "$WORK/errors"
}

# publish VERSION...: put each release on the mirror, whose list is signed as kernel.org's is.
publish() {
	local version directory

	for version; do
		directory=$WORK/mirror/v${version%%.*}.x
		mkdir -p "$directory" "$WORK/linux-$version"
		echo "$version" >"$WORK/linux-$version/Makefile"
		tar -C "$WORK" -cJf "$directory/linux-$version.tar.xz" "linux-$version"
		{
			printf -- '-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n'
			(cd "$directory" && sha256sum linux-*)
			printf -- '-----BEGIN PGP SIGNATURE-----\n'
		} >"$directory/sha256sums.asc"
	done
}

# gives NAME VERSION
gives() {
	elsewhere "kernel_source $1" || cat "$WORK/errors"
	[[ $(<"$(<"$WORK/out")/Makefile") == "$2" ]] || die "$1 is not $2"
}

a_release_is_found_by_its_name() {
	path_without
	publish 6.6 6.6.5 6.6.50 6.1 6.10
	gives v6.6.50 6.6.50
	gives v6.6.5 6.6.5
	gives v6.6 6.6
	gives v6.6.0 6.6
	gives v6.10 6.10
	refused 'lists no release 6\.6\.51$' 'kernel_source v6.6.51'
	refused 'failed: downloading file:.*/v5\.x/sha256sums\.asc' 'kernel_source v5.15'
}

without_debian_a_series_is_its_newest_release_and_stays_that() {
	path_without
	publish 6.1 6.1.9 6.12 6.12.9 6.12.10 6.13 7.0 7.1.2
	gives 6.12 6.12.10
	gives 6.1 6.1.9
	gives latest 7.1.2
	rm -r "$WORK/mirror"
	gives 6.12 6.12.10
	refused "stock-6.1 is a kernel of Debian's" 'kernel_use_named stock-6.1'
}

a_tarball_with_the_wrong_checksum_is_not_used_or_kept() {
	path_without
	publish 6.6.50
	echo >>"$WORK/mirror/v6.x/linux-6.6.50.tar.xz"
	refused 'does not have its published checksum' 'kernel_source v6.6.50'
	[[ ! $(find "$WORK/cache" -name Makefile -o -name '*.xz') ]]
	publish 6.6.50
	gives v6.6.50 6.6.50
}

a_tree_that_is_too_old_gets_one_plain_error() {
	path_without
	publish 4.9.337
	refused 'is too old: swguard needs Linux 5\.10' 'kernel_use_named v4.9.337'
	expect 0 configuring "$WORK/errors"
}

# These headers are hard links, less one function that every supported kernel has.
headers_that_are_too_old_get_one_plain_error_and_dkms_skips_them() {
	local old=$CACHE/too-old headers status=0

	kernel_use_named stock-6.12
	rm -rf "$old"
	cp -al "${K_DIR%/usr/src/*}" "$old"
	headers=$old/usr/src/${K_DIR##*/}
	sed -i "s|${K_DIR%/usr/src/*}|$old|" "$headers/Makefile"
	sed -i s/perfmon_capable/admin_capable/ "$old"/usr/src/*-common/include/linux/{capability,perf_event,bpf}.h
	(cd "$TOP" && source_files Makefile "${MODULE_SOURCES[@]}" scripts/toolchain | xargs cp --parents -t "$WORK")
	! make -s -C "$WORK" -j4 KDIR="$headers" >"$WORK/out" 2>&1 || die "it was built"
	dkms_unpack "$WORK/root" "$(DIST=$WORK "$TOP/scripts/deb")"
	dkms_in "$WORK/root" build "swguard/$(<"$TOP/VERSION")" -k 4.19.0/x86_64 --kernelsourcedir "$headers" \
		>"$WORK/dkms" 2>&1 || status=$?
	rm -r "$old"
	expect 1 'this kernel is too old' "$WORK/out"
	expect 0 'error:' "$WORK/out"
	expect 1 BUILD_EXCLUSIVE "$WORK/dkms"
	((status == 77)) || die "DKMS has not skipped the kernel, but ended with $status"
	"$TOP/scripts/new-enough" "$K_DIR"
}

all_missing_tools_are_named_at_once() {
	local missing=(flex qemu-system-x86_64 cpio curl trace-cmd clang) tool

	path_without "${missing[@]}"
	refused missing '. <(sed /lib.all.sh/d "$TOP/scripts/test")'
	for tool in "${missing[@]}"; do
		expect 1 "missing:.* $tool( |\$)" "$WORK/errors"
	done
}

the_perf_behind_a_wrapper_is_found() {
	local real

	real=$(perf_find)
	path_without perf
	mkdir "$WORK/tools"
	cp "$real" "$WORK/tools/perf"
	printf '#!/bin/bash\nuname -r >/dev/null\nexec %s "$@"\n' "$WORK/tools/perf" >"$WORK/bin/perf"
	chmod +x "$WORK/bin/perf"
	elsewhere 'K_ARCH=x86_64; guest_begin "$CACHE/guest"; guest_add_perf'
	cmp "$real" "$WORK/cache/swguard/guest/root/bin/perf"

	# This is Ubuntu's, when it has no build for the running kernel.
	printf '#!/bin/bash\ncat <<<"perf not found for kernel" >&2\nexit 2\n' >"$WORK/bin/perf"
	elsewhere perf_needs
	expect 1 libtraceevent "$WORK/out"
	refused 'not newest, source, or a compiled perf' "PERF=$WORK/bin/perf perf_needs"
}

# stand_in COMMAND LINE: replace a program of path_without.
stand_in() {
	rm -f "$WORK/bin/$1"
	printf '#!/bin/sh\n%s\n' "$2" | install -m 755 /dev/stdin "$WORK/bin/$1"
}

# Arch's loader is in another directory than the one that programs name.
the_loader_is_brought_however_ldd_prints_it() {
	local loader=/lib64/ld-linux-x86-64.so.2

	path_without
	stand_in ldd "$(command -v ldd) \"\$@\" | sed 's|^\t$loader|& => $(realpath $loader)|'"
	elsewhere 'GUEST=$CACHE/guest; guest_add_libraries /bin/ls'
	cmp $loader "$WORK/cache/swguard/guest/root$loader"
}

an_arm64_machine_chooses_kernels_of_its_own() {
	local start="PATH=$WORK/bin:\$PATH; . '$TOP/scripts/lib/all.sh'; need() { echo \$*; }"

	mkdir "$WORK/bin"
	stand_in uname 'echo aarch64'
	bash -c "$start"'; kernel_need_all "$(kernel_quickest)"; kernel_fragments v6.6.50
		kernel_toolchain arm64; echo "make ${K_MAKE[*]}"' >"$WORK/out"
	expect 1 qemu-system-arm "$WORK/out"
	expect 0 'x86|aarch64-linux-gnu' "$WORK/out"
	expect 1 '^arm64 ' "$WORK/out"
	expect 1 '^make ARCH=arm64$' "$WORK/out"
	! bash -c "$start; KERNEL=stock-6.12 kernel_select 6.12" 2>"$WORK/errors" || die "an x86 kernel was taken"
	expect 1 'for x86_64 cannot be tested on this arm64 machine' "$WORK/errors"
}

# The stand-in has a newer default standard, as gcc 15 has.
a_tree_that_names_no_c_standard_does_not_get_c23() {
	path_without
	stand_in gcc "exec $(command -v gcc) -std=gnu2x \"\$@\""
	printf '#if __STDC_VERSION__ > 201710\n#error false is a keyword\n#endif\n' >"$WORK/boot.c"
	printf 'CC = gcc\nHOSTCC = gcc\nall:\n\t$(CC) -c boot.c\n\t$(HOSTCC) -c boot.c\n' >"$WORK/Makefile"
	elsewhere "K_NAME=custom K_SRC=$WORK K_DIR=$WORK; kernel_toolchain x86_64; kernel_make"
	[[ -e $WORK/boot.o ]]
}

unset KERNEL KSRC KDIR KIMAGE LLVM PERF
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-sources-case.log

set +e
set -- a_release_is_found_by_its_name without_debian_a_series_is_its_newest_release_and_stays_that \
	a_tarball_with_the_wrong_checksum_is_not_used_or_kept a_tree_that_is_too_old_gets_one_plain_error \
	headers_that_are_too_old_get_one_plain_error_and_dkms_skips_them all_missing_tools_are_named_at_once \
	the_perf_behind_a_wrapper_is_found the_loader_is_brought_however_ldd_prints_it \
	an_arm64_machine_chooses_kernels_of_its_own a_tree_that_names_no_c_standard_does_not_get_c23
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory "$case"
done
