# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Give modules BTF where Kbuild cannot. It needs the kernel's vmlinux for that, and most distributions'
# headers have none. But the kernel's image has the BTF that a module's has to continue.

BTF_PAHOLE=$TOP/scripts/pahole-without-variables

# btf_unpack FILE: write the BTF of a bzImage. Its header says where the compressed vmlinux is.
btf_unpack() {
	local sectors offset length tool

	case $(sed -nE 's/^CONFIG_KERNEL_(GZIP|XZ|ZSTD)=y/\1/p' "$K_DIR/.config") in
	GZIP) tool=gzip:gzip ;;
	XZ) tool=xz:xz-utils ;;
	ZSTD) tool=zstd:zstd ;;
	*) return 1 ;;
	esac
	need $tool
	sectors=$(od -An -tu1 -j497 -N1 "$K_IMAGE")
	read -r offset length < <(od -An -tu4 -j584 -N8 "$K_IMAGE")
	# The size of vmlinux follows the compressed data, and is a part of it only for gzip.
	[[ $tool == gzip:* ]] || length=$((length - 4))
	dd if="$K_IMAGE" iflag=skip_bytes,count_bytes skip=$(((sectors + 1) * 512 + offset)) \
		count="$length" bs=1M status=none | "${tool%:*}" -d >"$1.elf" &&
		objcopy -O binary --only-section=.BTF "$1.elf" "$1.new" && mv "$1.new" "$1"
	rm -f "$1.elf"
	[[ -s $1 ]]
}

# Set K_BTF to a file that has the kernel's BTF.
btf_find() {
	K_BTF=$K_DIR/vmlinux
	[[ ! -e $K_BTF ]] || return 0
	K_BTF=$OUT/vmlinux.btf
	[[ $K_BTF -nt $K_IMAGE ]] || btf_unpack "$K_BTF"
}

# btf_add MODULE...: for each that has none.
btf_add() {
	local module flags=()

	kernel_config_has DEBUG_INFO_BTF_MODULES || return 0
	# A kernel refuses a module whose BTF has a kind that it does not know.
	grep -q 'define HAVE_BTF_ENUM64' "$OUT/module/features.h" || flags=(--skip_encoding_btf_enum64)
	for module; do
		[[ $(readelf -SW "$module") != *' .BTF '* ]] || continue
		if ! btf_find; then
			say "${module##*/} gets no BTF, and so no names: $K_IMAGE is no bzImage that we can unpack"
			continue
		fi
		need pahole:pahole
		LLVM_OBJCOPY=objcopy "$BTF_PAHOLE" -J "${flags[@]}" --btf_base "$K_BTF" "$module"
	done
}
