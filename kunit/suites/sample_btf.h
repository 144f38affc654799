/* SPDX-License-Identifier: GPL-2.0 */
/* A small BTF file that has most kinds of record, so that the suites need none of the kernel's. */
#ifndef _SWGUARD_SAMPLE_BTF_H
#define _SWGUARD_SAMPLE_BTF_H

#include "fields/parse.h"
#include "support.h"

/*
 * The file declares these:
 *
 *	enum colour { RED = 1, BLUE = -2 };
 *	enum wide { HUGE = 1ULL << 40 };
 *	struct pair { long x; int y; };
 *	typedef struct node {
 *		node_t *next;			at 0
 *		const char *name;		at 8
 *		char comm[16];			at 16
 *		int low:3, high:5;		at 32
 *		enum colour colour;		at 36
 *		union { int a; long b; };	at 40
 *		int counts[4];			at 48
 *		struct pair pair;		at 64
 *		struct pair *other;		at 80, through a forward declaration
 *		typeof(sample) *call;		at 88
 *	} node_t;
 *	int sample(node_t *node, struct pair pair, int count, const char *name);
 */
struct sample_file {
	u32 words[256];
	size_t size;
};

#define SAMPLE_PROTO	16

void sample_file_init(struct sample_file *file);

/* Compile the tail of a target. Under swguard_registry_mutex. The result is freed by kvfree(). */
struct swguard_fields *sample_compile(const struct swguard_kind *kind,
				      const struct swguard_target *target,
				      const struct swguard_signature *signature, const char **wrong,
				      const char **cause);

/* Whether a hit could run the fields, which it does without checking them. */
bool sample_fields_are_safe(const struct swguard_fields *fields);

#endif /* _SWGUARD_SAMPLE_BTF_H */
