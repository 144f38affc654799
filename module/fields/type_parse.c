// SPDX-License-Identifier: GPL-2.0
/* Parsing the :TYPE of a fetch. */

#include <linux/log2.h>

#include "core/word.h"
#include "fields/type_parse.h"

#define TYPES	"uN, sN, xN, beN, bW@O/N, char, symbol, symstr, string, ustring, TYPE[N], bytes(), %pd and %pD"

/* Returns the bytes of a number that has the bits that the rest of a word gives, or 0. */
static u8 swguard_type_size(struct swguard_name word, size_t skipped)
{
	static const char * const bits[] = { "8", "16", "32", "64" };
	size_t i;

	word = (struct swguard_name){ word.text + skipped, word.len - skipped };
	for (i = 0; i < ARRAY_SIZE(bits); i++)
		if (swguard_name_is(word, bits[i]))
			return 1 << i;
	return 0;
}

static const char *swguard_type_parse_bit_field(struct swguard_draft *draft,
						struct swguard_cast *cast)
{
	u64 width, offset;
	u8 size = 0;

	if (swguard_draft_take_number(draft, &width) && swguard_draft_take(draft, "@") &&
	    swguard_draft_take_number(draft, &offset) && swguard_draft_take(draft, "/"))
		size = swguard_type_size(swguard_draft_take_word(draft, ""), 0);
	if (!size || !width || width > 8 * size || offset > 8 * size - width)
		return "expected bWIDTH@OFFSET/SIZE, for bits within a size of 8, 16, 32 or 64";
	*cast = swguard_cast_number(SWGUARD_TYPE_UNSIGNED, size);
	cast->bit_width = width;
	cast->bit_offset = offset;
	return NULL;
}

static bool swguard_type_is_number(struct swguard_name word, struct swguard_cast *cast)
{
	static const char letters[] = {
		[SWGUARD_TYPE_UNSIGNED] = 'u', [SWGUARD_TYPE_SIGNED] = 's', [SWGUARD_TYPE_HEX] = 'x'
	};
	const char *letter = memchr(letters, *word.text, sizeof(letters));

	if (letter) {
		*cast = swguard_cast_number(letter - letters, swguard_type_size(word, 1));
	} else if (str_has_prefix(word.text, "be")) {
		*cast = swguard_cast_number(SWGUARD_TYPE_UNSIGNED, swguard_type_size(word, 2) & ~1);
		cast->is_big_endian = true;
	}
	return cast->size;
}

static const char *swguard_type_parse_element(struct swguard_draft *draft,
					      struct swguard_cast *cast)
{
	struct swguard_name word = swguard_draft_take_word(draft, "%");

	if (swguard_type_is_number(word, cast))
		return NULL;
	if (*word.text == 'b' && isdigit(word.text[1])) {
		draft->at = word.text + 1;
		return swguard_type_parse_bit_field(draft, cast);
	}
	*cast = SWGUARD_CAST_STRING;
	if (swguard_name_is(word, "symbol"))
		*cast = swguard_cast_number(SWGUARD_TYPE_SYMBOL, sizeof(long));
	else if (swguard_name_is(word, "symstr"))
		*cast = swguard_cast_text(SWGUARD_TYPE_STRING, SWGUARD_FORM_SYMSTR, sizeof(long));
	else if (swguard_name_is(word, "char"))
		*cast = swguard_cast_text(SWGUARD_TYPE_LIST, SWGUARD_FORM_CHAR, 1);
	else if (swguard_name_is(word, "bytes") && swguard_draft_take(draft, "("))
		cast->form = SWGUARD_FORM_BYTES;
	else if (swguard_name_is(word, "%pd") || swguard_name_is(word, "%pD"))
		cast->vfs = word.text[2];
	else if (swguard_name_is(word, "ustring"))
		cast->in_user = true;
	else if (!swguard_name_is(word, "string"))
		return swguard_cause("the type \"%.*s\" is not known: the types are %s",
				     (int)min_t(size_t, word.len, 16), word.text, TYPES);
	return NULL;
}

static const char *swguard_type_parse_count(struct swguard_draft *draft, struct swguard_cast *cast)
{
	u64 count;

	if (!swguard_draft_take_number(draft, &count) || !swguard_draft_take(draft, "]") ||
	    !count || count > SWGUARD_ELEMENTS_MAX)
		return "expected TYPE[N], with 1 to 64 elements";
	if (cast->form == SWGUARD_FORM_SYMSTR || cast->vfs)
		return "there is no array of symstr, %pd or %pD";
	cast->count = count;
	if (cast->form == SWGUARD_FORM_NUMBER) {
		cast->form = SWGUARD_FORM_NUMBERS;
		cast->column.count = count;
	} else {
		cast->form = cast->form == SWGUARD_FORM_CHAR ? SWGUARD_FORM_CHARS :
							       SWGUARD_FORM_STRINGS;
		cast->column.type = SWGUARD_TYPE_LIST;
	}
	return NULL;
}

const char *swguard_type_parse(struct swguard_draft *draft, struct swguard_cast *cast)
{
	const char *why;

	memset(cast, 0, sizeof(*cast));
	if (!swguard_draft_take(draft, ":"))
		return NULL;
	why = swguard_type_parse_element(draft, cast);
	cast->is_given = true;
	if (!why && cast->form != SWGUARD_FORM_BYTES && swguard_draft_take(draft, "["))
		return swguard_type_parse_count(draft, cast);
	return why;
}
