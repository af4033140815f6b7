// SPDX-License-Identifier: GPL-2.0-or-later
/* A recording as a source. Only one line is in memory at a time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "recording.h"
#include "source.h"

#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct mark {
	off_t offset;
	size_t line_number;
};

struct replay {
	struct source source;
	const char *path;
	FILE *file;
	char *line;
	size_t length, line_number, position;
	struct mark *marks;	/* where the search for each interval's line began */
	size_t num_marks;
	__u64 join_ns;
	bool held;		/* the line has yet to be entered */
	bool cut_noted, coarseness_noted;
};

/* As getline(), which would take all the memory there is for one long line. */
static bool read_line(struct replay *replay)
{
	int byte = 0;

	replay->line_number++;
	replay->length = 0;
	while (byte != '\n' && (byte = getc_unlocked(replay->file)) != EOF) {
		if (replay->length == RECORDING_LINE_MAX)
			die(EXIT_BAD_INPUT, "%s:%zu: the line is longer than %d MiB", replay->path,
			    replay->line_number, RECORDING_LINE_MAX >> 20);
		replay->line[replay->length++] = (char)byte;
	}
	if (ferror(replay->file) && errno != EINTR)
		die(EXIT_BAD_INPUT, "cannot read %s: %m", replay->path);
	replay->line[replay->length] = '\0';
	return replay->length;
}

static bool read_filled_line(struct replay *replay)
{
	while (read_line(replay)) {
		if (after_prefix(replay->line, BYTE_ORDER_MARK))
			memset(replay->line, ' ', strlen(BYTE_ORDER_MARK));
		if (strspn(replay->line, " \t\r\n") < replay->length)
			return true;
	}
	return false;
}

static bool advance(struct replay *replay)
{
	if (replay->position == replay->num_marks) {
		replay->marks = grow(replay->marks, replay->num_marks, sizeof(*replay->marks));
		replay->marks[replay->num_marks++] = (struct mark){
			ftello(replay->file), replay->line_number
		};
	}
	if (!read_filled_line(replay))
		return false;
	replay->position++;
	return true;
}

static void explain_foreign_file(const struct replay *replay)
{
	if (after_prefix(replay->line, "\xff\xfe") || after_prefix(replay->line, "\xfe\xff"))
		die(EXIT_BAD_INPUT, "%s is UTF-16; convert it with iconv -f UTF-16 -t UTF-8",
		    replay->path);
	if (after_prefix(replay->line, "\x1f\x8b"))
		die(EXIT_BAD_INPUT, "%s is compressed; pipe it from zcat into --replay -",
		    replay->path);
}

/* False if there is none, or none that can be joined. */
static bool enter_line(struct replay *replay, struct ledger *ledger, bool join)
{
	char error[RECORDING_ERROR_SIZE];
	enum line_result result;
	size_t line_number;

	if (!replay->held && !advance(replay)) {
		if (!replay->position)
			die(EXIT_BAD_INPUT, "%s holds no interval", replay->path);
		return false;
	}
	result = recording_parse(ledger, replay->line, replay->length, join, error);
	replay->held = result == LINE_APART;
	if (result == LINE_TAKEN || replay->held)
		return !replay->held;

	explain_foreign_file(replay);
	line_number = replay->line_number;
	if (result == LINE_BAD || replay->position == 1 || read_filled_line(replay))
		die(EXIT_BAD_INPUT, "%s:%zu: %s", replay->path, line_number, error);
	replay->position--;
	if (!replay->cut_noted)
		note("%s:%zu: the recording is cut short here", replay->path, line_number);
	replay->cut_noted = true;
	return false;
}

static enum reading replay_read(struct source *source, struct ledger *ledger,
				const struct request *request)
{
	struct replay *replay = (struct replay *)source;
	const struct interval *interval = &ledger->interval;

	if (!enter_line(replay, ledger, false))
		return READING_END;
	source->kinds = interval->kinds;
	if (!replay->join_ns)
		return READING_TAKEN;

	if (interval->span_ns > replay->join_ns * 3 / 2 && !replay->coarseness_noted) {
		note("-i: an interval of %.3f s was recorded, and cannot be split",
		     (double)interval->span_ns / GIGA);
		replay->coarseness_noted = true;
	}
	/* Stop at the length that is nearest to the one asked for. */
	while (interval->span_ns < replay->join_ns &&
	       replay->join_ns - interval->span_ns > ledger->part_ns / 2 &&
	       enter_line(replay, ledger, true))
		;
	return READING_TAKEN;
}

size_t replay_position(const struct source *source)
{
	return ((const struct replay *)source)->position;
}

size_t replay_seek(struct source *source, size_t index)
{
	struct replay *replay = (struct replay *)source;
	size_t known = index < replay->num_marks ? index : replay->num_marks - 1;

	if (fseeko(replay->file, replay->marks[known].offset, SEEK_SET))
		return replay->position;
	replay->line_number = replay->marks[known].line_number;
	replay->position = known;
	while (replay->position < index && advance(replay))
		;
	return replay->position;
}

static void replay_close(struct source *source)
{
	struct replay *replay = (struct replay *)source;

	fclose(replay->file);
	free(replay->marks);
	free(replay->line);
	free(replay);
}

struct source *replay_open(const char *path, __u64 join_ns)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	struct replay *replay;

	if (!file)
		die(EXIT_BAD_INPUT, "--replay: cannot open %s: %m", path);
	replay = zalloc(sizeof(*replay));
	replay->source = (struct source){
		.name = "replay", .kinds = KINDS_ALL, .cheap = true,
		.read = replay_read, .close = replay_close,
	};
	replay->path = file == stdin ? "standard input" : path;
	replay->file = file;
	replay->join_ns = join_ns;
	/* Only the pages that a line reaches become resident. */
	replay->line = allocated(malloc(RECORDING_LINE_MAX + 1));
	return &replay->source;
}
