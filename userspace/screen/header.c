// SPDX-License-Identifier: GPL-2.0-or-later
/* The top of the screen: state, totals, and a bar and a graph for each socket. */
#include <math.h>
#include <string.h>

#include "screen.h"

/* What the header must leave free: the titles, three rows and the footer. */
#define LINES_BELOW	5
/* "S0  [] R 1234567.8 W 1234567.8 100% ", and the empty last column. */
#define SOCKET_TEXT	37

static struct history *history_of(const struct screen *screen, __u32 socket)
{
	for (size_t i = 0; i < screen->num_histories; i++)
		if (screen->histories[i].socket == socket)
			return &screen->histories[i];
	return NULL;
}

static struct history *new_history(struct screen *screen, __u32 socket)
{
	struct history *history;

	screen->histories = grow(screen->histories, screen->num_histories, sizeof(*history));
	history = &screen->histories[screen->num_histories++];
	history->socket = socket;
	for (int i = 0; i < HISTORY_LENGTH; i++)
		history->rates[i] = NAN;
	return history;
}

static double rate_of(const struct traffic *traffic, __u32 counts)
{
	return per_second(bytes_of(&traffic->bytes, counts), traffic->span_ns);
}

void history_add(struct screen *screen)
{
	struct selection sockets = view_select_kind(&screen->monitor->ledger, KIND_SOCKET);

	for (size_t i = 0; i < screen->num_histories; i++) {
		double *rates = screen->histories[i].rates;

		memmove(rates, rates + 1, (HISTORY_LENGTH - 1) * sizeof(*rates));
		rates[HISTORY_LENGTH - 1] = NAN;
	}
	for (size_t i = 0; i < sockets.count; i++) {
		const struct traffic *traffic = &sockets.entries[i].traffic;
		__u32 socket = traffic->row->who.socket;
		struct history *history = history_of(screen, socket) ?: new_history(screen, socket);
		double rate = rate_of(traffic, COUNTS_DRAM);

		history->rates[HISTORY_LENGTH - 1] = rate;
		screen->highest_rate = fmax(screen->highest_rate, rate);
	}
	selection_free(&sockets);
}

/* @share of @whole, where unknown counts as none. */
static int portion(double share, int whole)
{
	return share > 0 ? (int)lround(fmin(share, 1) * whole) : 0;
}

static void draw_graph(const struct screen *screen, const struct history *history, int width,
		       double scale)
{
	static const char *const blocks[] = {
		"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"
	};
	static const char *const ascii[] = { "_", ".", ",", "-", "=", "+", "*", "#" };

	for (int i = HISTORY_LENGTH - width; history && i < HISTORY_LENGTH; i++) {
		int level = portion(history->rates[i] / scale, ARRAY_SIZE(blocks) - 1);

		paint(STYLE_READ,
		      isnan(history->rates[i]) ? " " : (screen->unicode ? blocks : ascii)[level]);
	}
}

static void draw_socket(const struct screen *screen, const struct traffic *traffic)
{
	double peak = screen->monitor->ledger.interval.socket_peak;
	double scale = peak ?: screen->highest_rate, total = rate_of(traffic, COUNTS_DRAM);
	int room = getmaxx(stdscr) > SOCKET_TEXT ? COLS - SOCKET_TEXT : 0;
	int graph = room * 2 / 5 < HISTORY_LENGTH ? room * 2 / 5 : HISTORY_LENGTH;
	int bar = room - graph, filled = portion(total / scale, bar);
	int reads = portion(rate_of(traffic, BIT(MEMBW_READ)) / total, filled);
	char text[32];

	paint_format(STYLE_STRONG, "S%-2u [", traffic->row->who.socket);
	paint_repeat(STYLE_READ, "|", reads);
	paint_repeat(STYLE_WRITE, "#", filled - reads);
	paint_repeat(STYLE_PLAIN, " ", bar - filled);
	paint(STYLE_STRONG, "]");
	paint_format(STYLE_READ, " R %9s",
		     rate_text(text, &traffic->bytes, BIT(MEMBW_READ), traffic->span_ns));
	paint_format(STYLE_WRITE, " W %9s",
		     rate_text(text, &traffic->bytes, BIT(MEMBW_WRITE), traffic->span_ns));
	if (isfinite(total / peak))
		paint_format(STYLE_STRONG, " %3.0f%% ", 100 * total / peak);
	else
		paint_repeat(STYLE_PLAIN, " ", strlen(" 100% "));
	draw_graph(screen, history_of(screen, traffic->row->who.socket), graph, scale);
}

static void draw_title(const struct screen *screen)
{
	const struct monitor *monitor = screen->monitor;
	const struct interval *interval = &monitor->ledger.interval;
	time_t seconds = (time_t)(interval->time_ms / 1000);
	struct tm local = {};
	char date[32];

	paint(STYLE_STRONG, "membwtop ");
	if (monitor->options->replay) {
		localtime_r(&seconds, &local);
		strftime(date, sizeof(date), "%F", &local);
		paint_format(STYLE_PLAIN, "replay #%zu %s ", replay_position(monitor->source),
			     date);
	}
	paint(STYLE_PLAIN, time_of_day(interval->time_ms));
	if (screen->paused)
		paint(STYLE_ALERT, " paused");
	if (!monitor->options->replay)
		paint_format(STYLE_PLAIN, "  every %g s",
			     (double)monitor->options->interval_ns / GIGA);
	if (interval->mode[0])
		paint_format(STYLE_PLAIN, "  mode %s", interval->mode);
	else
		paint_format(STYLE_PLAIN, "  source %s", interval->source);
	if (!strcmp(interval->state, "ok"))
		paint(STYLE_PLAIN, "  state ok");
	paint_format(STYLE_PLAIN, "  %s", interval->host);
}

/* Every reason matters, so they wrap. Returns the next free line. */
static int draw_reasons(const char *state, int line)
{
	move(line, 0);
	while (*state) {
		int length = (int)strcspn(state, " ");

		if (getcurx(stdscr) && getcurx(stdscr) + length >= COLS && move(++line, 0) == ERR)
			break;
		paint_format(STYLE_ALERT, "%.*s ", length, state);
		state += length + !!state[length];
	}
	return line + 1;
}

int draw_header(const struct screen *screen)
{
	const struct ledger *ledger = &screen->monitor->ledger;
	struct selection sockets = view_select_kind(ledger, KIND_SOCKET);
	const int end = LINES - LINES_BELOW;
	char text[256];
	int line = 1;

	move(0, 0);
	draw_title(screen);
	if (line < end && strcmp(ledger->interval.state, "ok") != 0)
		line = draw_reasons(ledger->interval.state, line);
	for (int i = 0; line < end && summary_line(ledger, i, text, sizeof(text)); i++) {
		move(line++, 0);
		paint(STYLE_PLAIN, text);
	}
	for (size_t i = 0; line < end && i < sockets.count; i++) {
		move(line++, 0);
		if (line == end && i + 1 < sockets.count)
			paint_format(STYLE_FADED, "%zu more sockets: press 4", sockets.count - i);
		else
			draw_socket(screen, &sockets.entries[i].traffic);
	}
	selection_free(&sockets);
	return line;
}
