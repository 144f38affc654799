# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# DKMS for a test case. It is unpacked, not installed, and works in directories of ours.

# dkms_unpack ROOT DEB
dkms_unpack() {
	local dkms=$CACHE/dkms

	mkdir -p "$1/var/lib/dkms"
	dpkg-deb -x "$2" "$1"
	[[ -e $dkms/usr/sbin/dkms ]] || locked "$dkms" debian_unpack bookworm "$dkms" dkms
}

# dkms_in ROOT ARGS...
dkms_in() {
	bash "$CACHE/dkms/usr/sbin/dkms" "${@:2}" --dkmstree "$1/var/lib/dkms" --sourcetree "$1/usr/src" \
		--installtree "$1/lib/modules"
}
