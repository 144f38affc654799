/* SPDX-License-Identifier: GPL-2.0 */
/* How kernels differ in the definitions of BTF, and in opening the file that has it. */
#ifndef _SWGUARD_COMPAT_BTF_H
#define _SWGUARD_COMPAT_BTF_H

#include <linux/fs.h>
#include <linux/mount.h>
#include <uapi/linux/btf.h>

#include "features.h"

/* Older headers lack these kinds, which the BTF of an older kernel can still have. */
#define SWGUARD_BTF_KIND_FLOAT		16
#define SWGUARD_BTF_KIND_DECL_TAG	17
#define SWGUARD_BTF_KIND_TYPE_TAG	18
#define SWGUARD_BTF_KIND_ENUM64		19

/* The kind and the count have grown into bits that were zero, so the widest masks fit any BTF. */
#define swguard_btf_kind(type)		((type)->info >> 24 & 0x7f)
#define swguard_btf_vlen(type)		((type)->info & 0xffffff)

#ifndef HAVE_FILE_OPEN_ROOT_MNT
#define file_open_root_mnt(mnt, name, flags, mode) \
	file_open_root((mnt)->mnt_root, mnt, name, flags, mode)
#endif

#endif /* _SWGUARD_COMPAT_BTF_H */
