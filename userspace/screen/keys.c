// SPDX-License-Identifier: GPL-2.0-or-later
/* What the keys do. Where top has a key for something, it is the same here. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

#include "screen.h"
#include "text.h"

#define ESCAPE		0x1b
#define DELETE		0x7f
#define CONTROL(key)	((key) & 0x1f)
#define LONG_STEP	60

static const struct {
	const char *keys, *meaning;
} help[] = {
	{ "1 2 3 4 5", "processes, threads, cgroups, sockets, channels; Tab for the next" },
	{ "H", "threads or processes" },
	{ "< >  R", "sort by the column to the left or right; reverse the order" },
	{ "i", "show or hide rows with no traffic" },
	{ "a S", "totals since the start, or rates" },
	{ "o \\  u", "filter by name or PID; by user" },
	{ "=", "clear the filters and the search" },
	{ "L /  & n", "search; find the next" },
	{ "Up Down", "scroll; also PgUp, PgDn, Home and End" },
	{ "Z p", "pause or go on" },
	{ "d s  Space", "set the interval; update now" },
	{ "Left Right", "in a recording: one interval back or on; [ ] for 60" },
	{ "g G", "in a recording: the first interval; the last" },
	{ "h ?  q", "this help; quit" },
	{ "", "" },
	{ "| #", "in a socket's bar: reads, writes. Full is its peak bandwidth" },
	{ "", "or, if that is unknown, the highest rate seen so far" },
	{ "*", "estimated: a share of the writes that the controllers saw" },
	{ "-", "not measured" },
	{ "unattributed", "seen by the controllers, billed to no task: DMA, for one" },
};

void draw_help(const struct screen *screen)
{
	move(0, 0);
	paint(STYLE_STRONG, "membwtop " VERSION);
	paint(STYLE_FADED, "  any key returns");
	for (int i = 0; i < (int)ARRAY_SIZE(help) && move(i + 2, 0) == OK; i++) {
		paint_format(STYLE_STRONG, "%-14s", help[i].keys);
		paint(STYLE_PLAIN, help[i].meaning);
	}
}

/* Scroll to the first match from row @from on, going round at the end. */
static const char *find(struct screen *screen, size_t from)
{
	struct selection selection = view_select(&screen->monitor->ledger, screen->view);
	const char *fault = "not found";

	for (size_t i = 0; i < selection.count && fault; i++) {
		size_t index = (from + i) % selection.count;

		if (row_holds(selection.entries[index].traffic.row, screen->view->by,
			      screen->search)) {
			screen->top = (long)index;
			screen->match = index;
			fault = NULL;
		}
	}
	selection_free(&selection);
	return fault;
}

static const char *set_search(struct screen *screen, const char *text)
{
	snprintf(screen->search, sizeof(screen->search), "%s", text);
	return *text ? find(screen, 0) : NULL;
}

static const char *set_filter(struct screen *screen, const char *text)
{
	snprintf(screen->view->filter, sizeof(screen->view->filter), "%s", text);
	screen->top = 0;
	return NULL;
}

static const char *set_user(struct screen *screen, const char *text)
{
	if (*text)
		return parse_user(text, &screen->view->uid);
	screen->view->uid = UID_UNKNOWN;
	return NULL;
}

static const char *set_interval(struct screen *screen, const char *text)
{
	const char *fault = *text ? parse_interval(text, &screen->monitor->options->interval_ns) :
				    NULL;

	screen_refresh_soon(screen);
	return fault;
}

static void complain(struct screen *screen, const char *text, const char *fault)
{
	if (fault)
		snprintf(screen->message, sizeof(screen->message), "'%s': %s", text, fault);
}

static void edit_input(struct screen *screen, wint_t key, bool special)
{
	size_t length = strlen(screen->input);
	char typed[MB_LEN_MAX + 1] = "";

	if (special ? key == KEY_ENTER : key == '\n' || key == '\r') {
		complain(screen, screen->input, screen->prompt->answer(screen, screen->input));
		screen->prompt = NULL;
	} else if (special ? key == KEY_BACKSPACE : key == DELETE || key == '\b') {
		while (length && (screen->input[--length] & 0xc0) == 0x80)
			;
		screen->input[length] = '\0';
	} else if (special) {
		return;
	} else if (key == ESCAPE) {
		screen->prompt = NULL;
	} else if (key == CONTROL('u')) {
		screen->input[0] = '\0';
	} else if (iswprint(key) && wctomb(typed, (wchar_t)key) > 0) {
		text_clean(screen->input + length, INPUT_SIZE - length, typed, TEXT_ESCAPED);
	}
}

static bool open_prompt(struct screen *screen, wint_t key)
{
	static const struct {
		const char *keys;
		struct prompt prompt;
	} prompts[] = {
		{ "L/", { "Search for", set_search } },
		{ "oO\\", { "Filter by name or PID", set_filter } },
		{ "uU", { "Which user (blank for all)", set_user } },
		{ "ds", { "Seconds between updates", set_interval } },
	};

	for (size_t i = 0; i < ARRAY_SIZE(prompts); i++)
		if (key && key < DELETE && strchr(prompts[i].keys, (int)key))
			screen->prompt = &prompts[i].prompt;
	screen->input[0] = '\0';
	return screen->prompt;
}

static void show_kind(struct screen *screen, enum kind kind)
{
	const struct monitor *monitor = screen->monitor;

	screen->view->by = kind;
	screen->top = 0;
	/* The files are read only for the rows on show. */
	if (monitor->source->kinds & ~monitor->ledger.interval.kinds & BIT(kind))
		screen_refresh_soon(screen);
}

static void move_sort(struct screen *screen, int step)
{
	struct selection none = { &screen->monitor->ledger, screen->view };
	const struct column *sorted = view_sort_column(screen->view);
	struct layout layout = layout_choose(&none);
	int index = 0;

	while (index < layout.count && layout.columns[index] != sorted)
		index++;
	index = index < layout.count ? index + step : 0;
	if (index >= 0 && index < layout.count)
		screen->view->sort = layout.columns[index];
}

static void clear_filters(struct screen *screen)
{
	struct view *view = screen->view;

	view->filter[0] = '\0';
	view->num_pids = 0;
	view->uid = UID_UNKNOWN;
	free(view->cgroup);
	view->cgroup = NULL;
	screen->search[0] = '\0';
}

static void handle_special(struct screen *screen, wint_t key)
{
	switch (key) {
	case KEY_UP:
	case KEY_DOWN:
		screen->top += key == KEY_UP ? -1 : 1;
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		screen->top += key == KEY_PPAGE ? -screen->page : screen->page;
		break;
	case KEY_HOME:
	case KEY_END:
		screen->top = key == KEY_HOME ? 0 : INT_MAX;
		break;
	case KEY_LEFT:
	case KEY_RIGHT:
		if (screen->monitor->options->replay)
			screen_travel(screen, key == KEY_LEFT ? -1 : 1);
		else
			move_sort(screen, key == KEY_LEFT ? -1 : 1);
		break;
	case KEY_BTAB:
		show_kind(screen, (screen->view->by + KINDS - 1) % KINDS);
		break;
	}
}

static void handle_character(struct screen *screen, wint_t key)
{
	struct view *view = screen->view;

	switch (key) {
	case '1' ... '5':
		show_kind(screen, key - '1');
		break;
	case '\t':
		show_kind(screen, (view->by + 1) % KINDS);
		break;
	case 'H':
		show_kind(screen, view->by == KIND_THREAD ? KIND_PROCESS : KIND_THREAD);
		break;
	case '<':
	case '>':
		move_sort(screen, key == '<' ? -1 : 1);
		break;
	case 'R':
		view->reverse = !view->reverse;
		break;
	case 'i':
		view->idle = !view->idle;
		break;
	case 'a':
	case 'S':
		view->accumulate = !view->accumulate;
		break;
	case '=':
		clear_filters(screen);
		break;
	case '&':
	case 'n':
		complain(screen, screen->search, find(screen, screen->match + 1));
		break;
	case 'Z':
	case 'p':
		screen->paused = !screen->paused;
		break;
	case ' ':
	case '\n':
		screen_refresh_soon(screen);
		break;
	case CONTROL('l'):
		clearok(stdscr, TRUE);
		break;
	case '[':
	case ']':
		screen_travel(screen, key == '[' ? -LONG_STEP : LONG_STEP);
		break;
	case 'g':
	case 'G':
		screen_travel(screen, key == 'g' ? -INT_MAX : INT_MAX);
		break;
	case 'h':
	case '?':
		screen->helping = true;
		break;
	case 'q':
		screen->quitting = true;
		break;
	}
}

void handle_key(struct screen *screen, wint_t key, bool special)
{
	if (special && key == KEY_RESIZE)
		return;
	screen->message[0] = '\0';
	if (screen->helping)
		screen->helping = false;
	else if (screen->prompt)
		edit_input(screen, key, special);
	else if (special)
		handle_special(screen, key);
	else if (!open_prompt(screen, key))
		handle_character(screen, key);
}
