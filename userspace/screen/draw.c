// SPDX-License-Identifier: GPL-2.0-or-later
/* The rows, and the line below them. */
#include <stdlib.h>
#include <string.h>

#include "screen.h"

#define TREE_DEPTH_MAX	64
/* Columns that the name keeps, before others are dropped to make room. */
#define NAME_ROOM	16

static int fixed_width(const struct layout *layout)
{
	int width = 0;

	for (int i = 0; i < layout->count; i++)
		width += layout->columns[i]->width ? abs(layout->columns[i]->width) + 1 : 0;
	return width;
}

static void fit_layout(struct layout *layout, const struct column *sorted)
{
	static const char *const expendable[] = { "share", "user", "runtime", "total", "peak" };

	for (size_t i = 0; i < ARRAY_SIZE(expendable); i++) {
		int kept = 0;

		if (fixed_width(layout) + NAME_ROOM <= COLS)
			return;
		for (int k = 0; k < layout->count; k++)
			if (strcmp(layout->columns[k]->key, expendable[i]) != 0 ||
			    layout->columns[k] == sorted)
				layout->columns[kept++] = layout->columns[k];
		layout->count = kept;
	}
}

static void draw_titles(const struct layout *layout, const struct column *sorted)
{
	char text[64];

	for (int i = 0; i < layout->count; i++) {
		layout_title(layout, i, text, sizeof(text));
		paint(layout->columns[i] == sorted ? STYLE_SORTED : STYLE_TITLES, text);
		paint(STYLE_TITLES, " ");
	}
	paint_format(STYLE_TITLES, "%*s", COLS, "");
}

/* @open tells, for each depth, whether more siblings are to come. */
static void draw_branch(const struct screen *screen, const struct entry *entry, const bool *open,
			enum style style)
{
	const char *path = entry->traffic.row->who.cgroup;

	for (unsigned int depth = 1; depth < entry->depth && depth < TREE_DEPTH_MAX; depth++)
		paint(STYLE_FADED, !open[depth] ? "  " : screen->unicode ? "│ " : "| ");
	if (entry->parent) {
		if (screen->unicode)
			paint(STYLE_FADED, entry->last_child ? "└─" : "├─");
		else
			paint(STYLE_FADED, entry->last_child ? "`-" : "|-");
		path += strlen(entry->parent->who.cgroup);
		path += *path == '/';
	}
	paint(style, path);
}

static void draw_row(const struct screen *screen, const struct layout *layout,
		     const struct entry *entry, const bool *open)
{
	const struct row *row = entry->traffic.row;
	enum style style = row->who.exited ? STYLE_FADED : STYLE_PLAIN;
	char text[LINE_SIZE];

	if (screen->search[0] && row_holds(row, screen->view->by, screen->search))
		style = STYLE_FOUND;
	for (int i = 0; i < layout->count; i++) {
		if (screen->view->by == KIND_CGROUP && !layout->columns[i]->width) {
			draw_branch(screen, entry, open, style);
			continue;
		}
		layout_cell(layout, i, &entry->traffic, text, sizeof(text));
		paint(style, text);
		paint(style, " ");
	}
}

static const char *why_no_rows(const struct screen *screen)
{
	const struct monitor *monitor = screen->monitor;
	const struct interval *interval = &monitor->ledger.interval;
	enum kind by = screen->view->by;

	if (monitor_lack(monitor, by))
		return monitor_lack(monitor, by);
	if (monitor->ledger.tables[by].baseline)
		return screen->paused ? "not read before the pause" : "measuring...";
	if (BIT(by) & KINDS_BILLED && !interval->tasks.valid)
		return "not measured";
	return "nothing to show; i adds rows with no traffic, = clears filters";
}

static void draw_rows(struct screen *screen, const struct selection *selection, int first_line)
{
	const struct column *sorted = view_sort_column(screen->view);
	struct layout layout = layout_choose(selection);
	long count = (long)selection->count;
	bool open[TREE_DEPTH_MAX] = {};

	fit_layout(&layout, sorted);
	if (move(first_line, 0) == OK)
		draw_titles(&layout, sorted);
	screen->page = LINES - first_line - 2 > 0 ? LINES - first_line - 2 : 0;
	if (screen->top > count - screen->page)
		screen->top = count - screen->page;
	if (screen->top < 0)
		screen->top = 0;

	if (!count && screen->page && move(first_line + 1, 0) == OK)
		paint(STYLE_FADED, why_no_rows(screen));
	for (long i = 0; i < count && i < screen->top + screen->page; i++) {
		const struct entry *entry = &selection->entries[i];

		if (entry->depth < TREE_DEPTH_MAX)
			open[entry->depth] = !entry->last_child;
		if (i >= screen->top && move(first_line + 1 + (int)(i - screen->top), 0) == OK)
			draw_row(screen, &layout, entry, open);
	}
}

static void draw_status(const struct screen *screen, size_t count)
{
	const struct view *view = screen->view;
	size_t last = screen->top + screen->page;

	paint_format(STYLE_STRONG, "%s ", kind_plurals[view->by]);
	paint_format(STYLE_PLAIN, "%zu-%zu of %zu", count ? (size_t)screen->top + 1 : 0,
		     last < count ? last : count, count);
	if (view->accumulate)
		paint_format(STYLE_FOUND, "  totals over %.0f s",
			     (double)screen->monitor->ledger.tables[view->by].sum_ns / GIGA);
	if (BIT(view->by) & KINDS_BILLED) {
		if (view->filter[0])
			paint_format(STYLE_FOUND, "  filter: %s", view->filter);
		if (view->num_pids || view->uid != UID_UNKNOWN || view->cgroup)
			paint(STYLE_FOUND, "  selected");
		paint(STYLE_FADED, "  * estimated");
	}
	paint(STYLE_FADED, screen->monitor->options->replay ? "  left/right step" : "");
	paint(STYLE_FADED, "  1-5 view  h help  q quit");
}

void draw_screen(struct screen *screen)
{
	struct selection selection;

	erase();
	curs_set(!!screen->prompt);
	if (screen->helping) {
		draw_help(screen);
		refresh();
		return;
	}
	selection = view_select(&screen->monitor->ledger, screen->view);
	draw_rows(screen, &selection, draw_header(screen));
	move(LINES - 1, 0);
	clrtoeol();
	if (screen->prompt)
		paint_format(STYLE_STRONG, "%s: %s", screen->prompt->question, screen->input);
	else if (screen->message[0])
		paint(STYLE_ALERT, screen->message);
	else
		draw_status(screen, selection.count);
	selection_free(&selection);
	refresh();
}
