#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Getting kernels, perf and tools on a machine that is not Debian. Runs on the host, and prints TAP.
# The tarballs here have a few files each; "make fresh" builds and boots a whole one.
# shellcheck source-path=SCRIPTDIR disable=SC2317,SC2016

. "$(dirname "$0")/../../lib/all.sh"
. "$TOP/scripts/selftests/tap.sh"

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
headers_that_are_too_old_get_one_plain_error() {
	local old=$CACHE/too-old headers

	kernel_use_named stock-6.12
	rm -rf "$old"
	cp -al "${K_DIR%/usr/src/*}" "$old"
	headers=$old/usr/src/${K_DIR##*/}
	sed -i "s|${K_DIR%/usr/src/*}|$old|" "$headers/Makefile"
	sed -i s/perfmon_capable/admin_capable/ "$old"/usr/src/*-common/include/linux/{capability,perf_event,bpf}.h
	(cd "$TOP" && source_files Makefile "${MODULE_SOURCES[@]}" scripts/toolchain | xargs cp --parents -t "$WORK")
	! make -s -C "$WORK" -j4 KDIR="$headers" >"$WORK/out" 2>&1 || die "it was built"
	rm -r "$old"
	expect 1 'this kernel is too old' "$WORK/out"
	expect 0 'error:' "$WORK/out"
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

unset KERNEL KSRC KDIR KIMAGE LLVM PERF
mkdir -p "$BUILD"
TAP_LOG=$BUILD/host-sources-case.log

set +e
set -- a_release_is_found_by_its_name without_debian_a_series_is_its_newest_release_and_stays_that \
	a_tarball_with_the_wrong_checksum_is_not_used_or_kept a_tree_that_is_too_old_gets_one_plain_error \
	headers_that_are_too_old_get_one_plain_error all_missing_tools_are_named_at_once \
	the_perf_behind_a_wrapper_is_found
echo "1..$#"
for case; do
	tap_case "$case" in_fresh_directory "$case"
done
