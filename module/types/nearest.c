// SPDX-License-Identifier: GPL-2.0
/* Suggesting names in place of one that is not known. */

#include <linux/ctype.h>
#include <linux/kernel.h>

#include "core/cause.h"
#include "types/nearest.h"

/* Only so much of each name is compared. */
#define COMPARED_MAX	63

/*
 * The fewest edits that turn one name into the other, whatever their case. An edit costs 2, except
 * that a letter which the user has left out costs 1: "flags" is nearer to "f_flags" than to
 * "f_pos".
 */
static unsigned int swguard_nearest_distance(struct swguard_name unknown, const char *name)
{
	size_t len = min_t(size_t, unknown.len, COMPARED_MAX), i, j;
	u8 row[COMPARED_MAX + 1];

	for (j = 0; j <= len; j++)
		row[j] = 2 * j;
	for (i = 0; name[i] && i < COMPARED_MAX; i++) {
		unsigned int diagonal = row[0]++;

		for (j = 1; j <= len; j++) {
			unsigned int changed = diagonal;

			changed += 2 * (tolower(name[i]) != tolower(unknown.text[j - 1]));
			diagonal = row[j];
			row[j] = min3(changed, row[j] + 1U, row[j - 1] + 2U);
		}
	}
	return row[len];
}

void swguard_nearest_offer(struct swguard_nearest *nearest, const char *name)
{
	unsigned int distance, i;

	if (!nearest || !*name)
		return;
	for (i = 0; i < nearest->count; i++)
		if (!strcmp(nearest->best[i].name, name))
			return;
	distance = swguard_nearest_distance(nearest->unknown, name);
	for (; i && nearest->best[i - 1].distance > distance; i--)
		nearest->best[i] = nearest->best[i - 1];
	nearest->best[i].name = name;
	nearest->best[i].distance = distance;
	nearest->count += nearest->count < SWGUARD_NEAREST_MAX;
}

const char *swguard_nearest_append(const struct swguard_nearest *nearest, const char *cause)
{
	unsigned int i;

	for (i = 0; nearest && i < nearest->count; i++)
		cause = swguard_cause("%s%s %s", cause, i ? "," : "; nearest:",
				      nearest->best[i].name);
	return cause;
}
