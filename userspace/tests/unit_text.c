// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "text.h"
#include "unit.h"

static const char *cleaned(const char *raw)
{
	static char clean[256];

	text_clean(clean, sizeof(clean), raw, TEXT_RAW);
	return clean;
}

static void harmless_names_are_kept(void **state)
{
	static const char *const names[] = {
		"kworker/0:1", "a \"b\"", "naïve 数据 🙂", "a\\x2db.slice"
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		assert_string_equal(cleaned(names[i]), names[i]);
}

static void harmful_bytes_are_escaped(void **state)
{
	assert_string_equal(cleaned("a\n\033[2J\177"), "a\\x0a\\x1b[2J\\x7f");
	assert_string_equal(cleaned("cut\xe6\x95"), "cut\\xe6\\x95");
	assert_string_equal(cleaned("\xc2\x9b"), "\\xc2\\x9b");
	assert_string_equal(cleaned("\xc0\xaf"), "\\xc0\\xaf");
	assert_string_equal(cleaned("\xed\xa0\x80"), "\\xed\\xa0\\x80");
	assert_string_equal(cleaned("\xf4\x90\x80\x80"), "\\xf4\\x90\\x80\\x80");
	assert_string_equal(cleaned("\xe2\x80\xa8"), "\\xe2\\x80\\xa8");
}

/* The inverse of text_clean(), whose existence shows that no two names collide. */
static void restore(char *raw, const char *clean)
{
	while (*clean) {
		long byte = ' ';

		if (after_prefix(clean, "\\x") && strspn(clean + 2, "0123456789abcdef") >= 2)
			byte = strtol((char[]){ clean[2], clean[3], '\0' }, NULL, 16);
		if (byte < ' ' || byte > '~' || byte == '\\') {
			*raw++ = (char)byte;
			clean += 4;
		} else {
			*raw++ = *clean++;
		}
	}
	*raw = '\0';
}

static void cleaning_is_reversible_and_stable(void **state)
{
	static const char *const pieces[] = {
		"\\", "x", "\\x", "0a", "5c", "2d", "c3", "\n", "\xc3", "\xa9", "\xe2\x80", "a"
	};

	for (int round = 0; round < 20000; round++) {
		char raw[32] = "", again[256], *end = raw;
		const char *clean;

		for (int left = (int)random_below(8); left; left--)
			end = stpcpy(end, pieces[random_below(ARRAY_SIZE(pieces))]);
		clean = cleaned(raw);
		text_clean(again, sizeof(again), clean, TEXT_ESCAPED);
		assert_string_equal(again, clean);
		restore(again, clean);
		assert_string_equal(again, raw);
	}
}

static void no_character_is_cut_to_fit(void **state)
{
	char text[16];

	text_clean(text, 5, "abc\xc3\xa9", TEXT_RAW);
	assert_string_equal(text, "abc");
	/* The C locale cannot show it. */
	assert_int_equal(text_fit(text, sizeof(text), "a\xc3\xa9", 8), 5);
	assert_string_equal(text, "a\\xc3");
}

int test_text(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(harmless_names_are_kept),
		cmocka_unit_test(harmful_bytes_are_escaped),
		cmocka_unit_test(cleaning_is_reversible_and_stable),
		cmocka_unit_test(no_character_is_cut_to_fit),
	};

	return cmocka_run_group_tests_name("text", tests, NULL, NULL);
}
