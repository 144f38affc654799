# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Give a guest the kernel's own modules, in /lib/modules.
#
# A distribution's kernel has thousands, which would take longer to unpack than the guest takes to
# boot. So QEMU shares their directory read-only, if it and the kernel can. Every perf record would
# then spend seconds in walking /lib/modules/RELEASE. That has only the index, which points into
# /lib/modules/all.

# What guest/session loads to mount that.
MODULES_FOR_SHARING=(virtio_pci 9pnet_virtio 9p)

# modules_install ROOT: those of a kernel that was built here, if it has changed since the last time.
# Busybox's modprobe cannot read each of the kernel's compressions, and modules_index runs depmod.
modules_install() {
	[[ -e $1/ready && ! $(find "$K_DIR" -newer "$1/ready" \( -name '*.ko' -o -name .config \) -print -quit) ]] &&
		return
	rm -rf "$1"
	step "installing the modules of $K_NAME" "$1/install.log" make -C "$K_DIR" "${K_MAKE[@]}" -j"$JOBS" \
		INSTALL_MOD_PATH="$1" INSTALL_MOD_STRIP=1 CONFIG_MODULE_COMPRESS{,_ALL,_GZIP,_XZ,_ZSTD}= \
		DEPMOD=true modules_install
	touch "$1/ready"
}

# modules_index ROOT DIR: make ROOT/lib/modules, with the index, and "all" as a link to DIR.
modules_index() {
	local index=$1/lib/modules/${2##*/} modules

	[[ ! $1/ready -nt $2 || ! $1/lib/modules/all -ef $2 ]] || return 0
	rm -rf "$1"
	mkdir -p "$index"
	ln -s "$2" "$index/../all"
	cp -t "$index" "$2"/modules.{order,builtin} "$2"/modules.builtin.modinf[o]
	mapfile -t modules < <(find "$index/../all/" -name '*.ko' -o -name '*.ko.*')
	step "indexing the modules of $K_NAME" "$1/depmod.log" depmod -b "$1" "${2##*/}" "${modules[@]}"
	touch "$1/ready"
}

# Set K_MODULES to the index. It is empty if this machine has only the kernel's headers.
modules_find() {
	local release root='' index=$OUT/kernel-modules-index

	release=$(sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' "$K_DIR/include/generated/utsrelease.h")
	if [[ $K_NAME == stock-* ]]; then
		root=${K_DIR%/usr/src/*} index=${K_DIR%/usr/src/*}/index
	elif [[ -e $K_DIR/modules.order ]]; then
		root=$OUT/kernel-modules
		modules_install "$root"
	fi
	K_MODULES=
	[[ -d $root/lib/modules/$release/kernel ]] || return 0
	locked "$index" modules_index "$index" "$root/lib/modules/$release"
	K_MODULES=$index/lib/modules/$release
}

modules_can_be_shared() {
	[[ $K_ARCH == x86_64 ]] && kernel_config_has VIRTIO_PCI && kernel_config_has NET_9P_VIRTIO &&
		kernel_config_has 9P_FS && [[ $("${QEMU[0]}" -device help) == *virtio-9p-pci* ]]
}

guest_add_kernel_modules() {
	local all=${K_MODULES%/*}/all driver drivers copy

	[[ $K_MODULES ]] || return 0
	mkdir -p "$GUEST/root/lib/modules/all"
	cp -r "$K_MODULES" "$GUEST/root/lib/modules"
	if ! modules_can_be_shared; then
		cp -a "$all/." "$GUEST/root/lib/modules/all"
		return
	fi
	mapfile -t drivers < <(modprobe -C /dev/null -d "${K_MODULES%/lib/modules/*}" -S "${K_MODULES##*/}" \
		--show-depends -a "${MODULES_FOR_SHARING[@]}" | awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
	touch "$GUEST/root/etc/sharing-drivers"
	for driver in "${drivers[@]}"; do
		# For a loaded module whose file is not here, perf record makes a copy of kallsyms.
		copy=/lib/modules/${K_MODULES##*/}/$(basename "${driver%.ko*}").ko
		case $driver in
		*.xz) xz -dc "$driver" ;;
		*.zst) zstd -dc "$driver" ;;
		*) gzip -dcf "$driver" ;;
		esac >"$GUEST/root$copy"
		echo "$copy" >>"$GUEST/root/etc/sharing-drivers"
	done
	QEMU+=(-fsdev "local,id=modules,path=${all//,/,,}/,security_model=none,readonly=on"
		-device "virtio-9p-pci,fsdev=modules,mount_tag=modules")
}
