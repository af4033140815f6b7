// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdarg.h>
#include <string.h>

#include "screen.h"
#include "text.h"

#define NUMERALS	".0123456789"

static const struct {
	attr_t plain, coloured;
	short colour;
} styles[] = {
	[STYLE_PLAIN]	= { A_NORMAL, A_NORMAL, -1 },
	[STYLE_READ]	= { A_NORMAL, A_NORMAL, COLOR_GREEN },
	[STYLE_WRITE]	= { A_NORMAL, A_NORMAL, COLOR_YELLOW },
	[STYLE_ALERT]	= { A_BOLD, A_BOLD, COLOR_RED },
	[STYLE_TITLES]	= { A_REVERSE, A_REVERSE, -1 },
	[STYLE_SORTED]	= { A_REVERSE | A_BOLD | A_UNDERLINE, A_REVERSE, COLOR_CYAN },
	[STYLE_FADED]	= { A_DIM, A_DIM, -1 },
	[STYLE_FOUND]	= { A_BOLD | A_UNDERLINE, A_BOLD, COLOR_CYAN },
	[STYLE_STRONG]	= { A_BOLD, A_BOLD, -1 },
};

static bool in_colour;

void paint_init(void)
{
	const char *no_colour = getenv("NO_COLOR");

	if ((no_colour && *no_colour) || !has_colors())
		return;
	in_colour = start_color() == OK && use_default_colors() == OK;
	for (size_t style = 1; in_colour && style < ARRAY_SIZE(styles); style++)
		init_pair((short)style, styles[style].colour, -1);
}

void paint(enum style style, const char *clean)
{
	/* The last column stays empty, so that the cursor never wraps. */
	int room = COLS - 1 - getcurx(stdscr);
	char fitted[LINE_SIZE];
	size_t length;

	text_fit(fitted, sizeof(fitted), clean, room);
	/* The start of a number would read as a smaller one. */
	length = strlen(fitted);
	if (length < strlen(clean) && strchr(NUMERALS, clean[length]))
		while (length && strchr(NUMERALS, fitted[--length]))
			fitted[length] = '+';
	attr_set(in_colour ? styles[style].coloured : styles[style].plain,
		 (short)(in_colour ? style : 0), NULL);
	addstr(fitted);
}

void paint_format(enum style style, const char *format, ...)
{
	char text[LINE_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	paint(style, text);
}

void paint_repeat(enum style style, const char *glyph, int times)
{
	while (times-- > 0)
		paint(style, glyph);
}
