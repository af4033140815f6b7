// SPDX-License-Identifier: GPL-2.0-or-later
/* The loop that waits for keys and intervals. */
#include <langinfo.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "screen.h"

#define ESCAPE_DELAY_MS	50

static struct screen *active;

static void show_note(const char *clean)
{
	snprintf(active->message, sizeof(active->message), "%s", clean);
}

static void leave_screen(void)
{
	endwin();
	before_dying = NULL;
	note_taker = NULL;
}

static enum reading advance(struct screen *screen)
{
	enum reading reading = monitor_read(screen->monitor);

	if (reading == READING_TAKEN)
		history_add(screen);
	return reading;
}

/* The graphs need the intervals before the one on show; totals start there too. */
static void jump_to(struct screen *screen, size_t index)
{
	struct monitor *monitor = screen->monitor;
	size_t reached = replay_seek(monitor->source, index + 1);

	index = index < reached ? index : reached - 1;
	replay_seek(monitor->source, index > HISTORY_LENGTH ? index - HISTORY_LENGTH : 0);
	if (replay_position(monitor->source) > index) {
		show_note("a pipe cannot be wound back or on");
		return;
	}
	ledger_clear(&monitor->ledger);
	screen->num_histories = 0;
	while (replay_position(monitor->source) <= index && advance(screen) == READING_TAKEN)
		;
}

void screen_travel(struct screen *screen, long steps)
{
	struct monitor *monitor = screen->monitor;
	long index;

	if (!monitor->options->replay)
		return;
	screen->paused = true;
	index = (long)replay_position(monitor->source) - 1 + steps;
	if (steps != 1)
		jump_to(screen, index > 0 ? index : 0);
	else if (advance(screen) == READING_END && !screen->message[0])
		show_note("end of the recording");
}

void screen_refresh_soon(struct screen *screen)
{
	screen->monitor->retry_ns = clock_ns(CLOCK_MONOTONIC);
}

static void read_keys(struct screen *screen)
{
	wint_t key;

	for (int kind; !screen->quitting && (kind = get_wch(&key)) != ERR;) {
		handle_key(screen, key, kind == KEY_CODE_YES);
		/* The next key may depend on where this one scrolled to. */
		draw_screen(screen);
	}
}

static void interact(struct screen *screen)
{
	struct monitor *monitor = screen->monitor;

	draw_screen(screen);
	while (!screen->quitting && !monitor_is_done(monitor)) {
		__u64 deadline_ns = screen->paused ? 0 : monitor_deadline(monitor);
		enum reading reading;

		if (wait_for(deadline_ns, STDIN_FILENO, POLLIN) & ~POLLIN || stop_was_asked())
			return;
		read_keys(screen);
		if (screen->paused || clock_ns(CLOCK_MONOTONIC) < monitor_deadline(monitor))
			continue;
		reading = advance(screen);
		if (reading == READING_END)
			screen_travel(screen, 1);
		if (reading != READING_NOT_YET)
			draw_screen(screen);
	}
}

int run_screen(struct monitor *monitor)
{
	struct screen screen = {
		.monitor = monitor,
		.view = &monitor->options->view,
		.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8"),
	};
	SCREEN *terminal;

	monitor_start(monitor);
	history_add(&screen);
	catch_stop_signals();
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal || !tigetstr("cup")) {
		endwin();
		die(EXIT_FAILURE, "TERM=%s cannot show a full screen; use -b",
		    getenv("TERM") ?: "");
	}
	active = &screen;
	before_dying = leave_screen;
	note_taker = show_note;
	cbreak();
	noecho();
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	paint_init();
	if (!(monitor->source->kinds & KINDS_TASK) && !monitor->options->replay)
		show_note(monitor_lack(monitor, KIND_PROCESS));

	interact(&screen);

	leave_screen();
	delscreen(terminal);
	active = NULL;
	free(screen.histories);
	return EXIT_SUCCESS;
}
