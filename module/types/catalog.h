/* SPDX-License-Identifier: GPL-2.0 */
/* The running kernel's BTF. Callers hold swguard_registry_mutex, and drop it after a release. */
#ifndef _SWGUARD_TYPES_CATALOG_H
#define _SWGUARD_TYPES_CATALOG_H

#include "types/btf.h"

struct module;

/* The BTF of a module, or of vmlinux for NULL. Or an ERR_PTR(), which is -ENOENT if it has none. */
const struct swguard_btf *swguard_catalog_get(struct module *mod);

/* Why that has failed, for a user who has asked for a name. */
const char *swguard_catalog_explain(struct module *mod, int err);

/* Whether an error says nothing about the BTF, so that the write has to fail. */
static inline bool swguard_catalog_is_passing(int err)
{
	return err && err != -ENOENT && err != -EBADMSG;
}

/* Free all that has been read. */
void swguard_catalog_release(void);

#endif /* _SWGUARD_TYPES_CATALOG_H */
