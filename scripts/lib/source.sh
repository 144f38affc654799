# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Fetch and cache a kernel's source: Debian's package, or a release tarball from kernel.org.

# shellcheck source=scripts/lib/debian.sh
. "$TOP/scripts/lib/debian.sh"

KERNEL_MIRROR=${KERNEL_MIRROR:-https://cdn.kernel.org/pub/linux/kernel}
LATEST_MAJOR=7

source_is_release() {
	[[ $1 =~ ^v[0-9]+\.[0-9]+(\.[0-9]+)?$ ]]
}

# source_untar TARBALL NAME TREE: the tarball is in TREE.part, and has a directory NAME.
source_untar() {
	step "unpacking $2" "$3.part/unpack.log" tar -C "$3.part" -xf "$1"
	rm -rf "$3"
	mv "$3.part/$2" "$3"
	rm -r "$3.part"
}

# source_unpack_debian SUITE PACKAGE TREE
source_unpack_debian() {
	[[ -e $3/Makefile ]] && return
	need "${FOR_KERNEL_SOURCE[@]}"
	rm -rf "$3.part"
	debian_unpack "$1" "$3.part" "$2"
	source_untar "$3.part/usr/src/$2.tar.xz" "$2" "$3"
}

# source_from_debian SERIES
source_from_debian() {
	local suite=bookworm package=linux-source-$1 tree

	case $1 in
	5.10) suite=bullseye ;;
	latest)
		suite=$DEBIAN_NEWEST
		package=$(debian_newest "$suite" "^linux-source-$LATEST_MAJOR\.[0-9]+\$")
		;;
	esac
	tree=$CACHE/source/$(debian_version "$suite" "$package" | tr '~+' __)
	locked "$tree" source_unpack_debian "$suite" "$package" "$tree"
	echo "$tree"
}

# source_download PATH FILE: from below KERNEL_MIRROR.
source_download() {
	local url=${KERNEL_MIRROR%/}/$1

	need "${FOR_TARBALL[@]}"
	step "downloading $url" "$2.log" curl -fL --connect-timeout 30 --speed-time 60 -o "$2" "$url"
}

# source_checksums MAJOR FILE: the mirror's list for this major version, as "SHA256 VERSION" lines.
source_checksums() {
	source_download "v$1.x/sha256sums.asc" "$2"
	sed -nE 's/^([0-9a-f]{64})  linux-([0-9.]+)\.tar\.xz$/\1 \2/p' "$2"
}

# source_unpack_release VERSION TREE
source_unpack_release() {
	local tarball=$2.part/linux-$1.tar.xz sums sum

	[[ -e $2/Makefile ]] && return
	need "${FOR_KERNEL_SOURCE[@]}" "${FOR_TARBALL[@]}"
	rm -rf "$2.part"
	sums=$(source_checksums "${1%%.*}" "$2.part/sums")
	sum=$(awk -v version="$1" '$2 "" == version { print $1; exit }' <<<"$sums")
	[[ $sum ]] || die "$KERNEL_MIRROR lists no release $1"
	source_download "v${1%%.*}.x/${tarball##*/}" "$tarball"
	if ! sha256sum -c --status <<<"$sum  $tarball"; then
		rm -r "$2.part"
		die "${tarball##*/} from $KERNEL_MIRROR does not have its published checksum"
	fi
	source_untar "$tarball" "linux-$1" "$2"
}

# source_from_release VERSION: the first release of a series has no third number.
source_from_release() {
	local version=$1

	[[ $version != *.*.0 ]] || version=${version%.0}
	locked "$CACHE/source/v$version" source_unpack_release "$version" "$CACHE/source/v$version"
	echo "$CACHE/source/v$version"
}

# source_choose_release SERIES FILE: this happens once, so a warm cache needs no network.
source_choose_release() {
	local series=${1/latest/$LATEST_MAJOR} sums newest

	[[ -s $2 ]] && return
	sums=$(source_checksums "${series%%.*}" "$2.sums")
	newest=$(awk -v series="$series." 'index($2 ".", series) == 1 { print $2 }' <<<"$sums" |
		sort -V | tail -n 1)
	[[ $newest ]] || die "$KERNEL_MIRROR lists no release of Linux $series"
	echo "$newest" >"$2"
}

# kernel_source SERIES|vRELEASE: print the path of its tree.
kernel_source() {
	local choice=$CACHE/releases/$1

	if source_is_release "$1"; then
		source_from_release "${1#v}"
	elif debian_is_at_hand; then
		source_from_debian "$1"
	else
		locked "$choice" source_choose_release "$1" "$choice"
		source_from_release "$(<"$choice")"
	fi
}
