/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The interactive view. */
#ifndef MEMBWTOP_SCREEN_H
#define MEMBWTOP_SCREEN_H

#include <curses.h>

#include "monitor.h"

#define HISTORY_LENGTH	32
#define INPUT_SIZE	128

enum style { STYLE_PLAIN, STYLE_READ, STYLE_WRITE, STYLE_ALERT, STYLE_TITLES, STYLE_SORTED,
	     STYLE_FADED, STYLE_FOUND, STYLE_STRONG };

struct history {
	__u32 socket;
	double rates[HISTORY_LENGTH];	/* oldest first; NAN where unknown */
};

struct screen;

struct prompt {
	const char *question;
	/* Returns NULL, or what is wrong with the answer. */
	const char *(*answer)(struct screen *screen, const char *text);
};

struct screen {
	struct monitor *monitor;
	struct view *view;
	struct history *histories;
	size_t num_histories;
	double highest_rate;		/* of any socket: the scale if the peak is unknown */
	long top;			/* the first row shown */
	size_t match;			/* the row that the search last found */
	int page;			/* how many rows fit */
	bool paused, helping, quitting, unicode;
	const struct prompt *prompt;
	char input[INPUT_SIZE];
	char search[INPUT_SIZE];
	char message[256];
};

/* paint.c */
void paint_init(void);
/* At the cursor, cut at the right edge. @clean holds no control character. */
void paint(enum style style, const char *clean);
__printf(2, 3) void paint_format(enum style style, const char *format, ...);
void paint_repeat(enum style style, const char *glyph, int times);

/* header.c */
void history_add(struct screen *screen);
/* Returns the first line below the header. */
int draw_header(const struct screen *screen);

/* draw.c */
void draw_screen(struct screen *screen);

/* keys.c */
void handle_key(struct screen *screen, wint_t key, bool special);
void draw_help(const struct screen *screen);

/* screen.c */
/* Show the interval @steps away in a recording, or the nearest there is. */
void screen_travel(struct screen *screen, long steps);
void screen_refresh_soon(struct screen *screen);

#endif
