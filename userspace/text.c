// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "text.h"
#include "util.h"

#define ESCAPE_LENGTH	4

/* Controls, and characters that break lines or reorder the text around them. */
static const struct {
	__u32 first, last;
} harmful[] = {
	{ 0x80, 0x9f }, { 0x61c, 0x61c }, { 0x200e, 0x200f }, { 0x2028, 0x202e },
	{ 0x2066, 0x2069 }, { 0xd800, 0xdfff }, { 0xfeff, 0xfeff }, { 0xfffe, 0xffff },
	{ 0x110000, 0x1fffff },
};

/* The length of the harmless character at @text, or 0. Locales play no part. */
static size_t harmless_length(const unsigned char *text)
{
	static const __u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length;
	__u32 code;

	if (*text < 0xc0 || *text > 0xf7)
		return *text >= ' ' && *text <= '~';
	length = 2 + (*text >= 0xe0) + (*text >= 0xf0);
	code = *text & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	for (size_t i = 0; i < ARRAY_SIZE(harmful); i++)
		if (code >= harmful[i].first && code <= harmful[i].last)
			return 0;
	return code >= least[length] ? length : 0;
}

/*
 * Whether text_clean() could have written these characters for another name.
 * Any other backslash is kept, as in the \x2d of systemd's unit names.
 */
static bool looks_escaped(const char *text)
{
	char digits[3] = "";
	long byte;

	if (text[0] != '\\' || text[1] != 'x' || strspn(text + 2, "0123456789abcdef") < 2)
		return false;
	memcpy(digits, text + 2, 2);
	byte = strtol(digits, NULL, 16);
	return byte < ' ' || byte > '~' || byte == '\\';
}

static size_t put_escape(char *to, char byte)
{
	return snprintf(to, ESCAPE_LENGTH + 1, "\\x%02x", (unsigned char)byte);
}

void text_clean(char *clean, size_t size, const char *text, enum text_origin origin)
{
	size_t used = 0;

	while (*text) {
		size_t length = harmless_length((const unsigned char *)text);

		if (origin == TEXT_RAW && looks_escaped(text))
			length = 0;
		if (used + (length ?: ESCAPE_LENGTH) >= size)
			break;
		if (!length)
			used += put_escape(clean + used, *text++);
		while (length--)
			clean[used++] = *text++;
	}
	clean[used] = '\0';
}

int text_fit(char *fitted, size_t size, const char *clean, int columns)
{
	size_t used = 0;
	int taken = 0;

	while (*clean && used + ESCAPE_LENGTH < size) {
		int length = 1, width = 1;
		wchar_t wide;

		if (*clean & 0x80) {
			length = mbtowc(&wide, clean, ESCAPE_LENGTH);
			width = length > 0 ? wcwidth(wide) : -1;
		}
		if (width < 0) {
			length = 0;
			width = ESCAPE_LENGTH;
		}
		if (width > columns - taken)
			break;
		taken += width;
		if (!length)
			used += put_escape(fitted + used, *clean++);
		while (length--)
			fitted[used++] = *clean++;
	}
	fitted[used] = '\0';
	return taken;
}

void text_print_quoted(FILE *out, const char *clean)
{
	putc_unlocked('"', out);
	for (; *clean; clean++) {
		if (*clean == '"' || *clean == '\\')
			putc_unlocked('\\', out);
		putc_unlocked(*clean, out);
	}
	putc_unlocked('"', out);
}
