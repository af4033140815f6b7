// SPDX-License-Identifier: GPL-2.0-or-later
/* libFuzzer target: whatever the parser accepts must print, and must record again. */
#include <stdint.h>
#include <string.h>

#include "formats/format.h"
#include "sources/recording.h"

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void print_everything(const struct ledger *ledger)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	for (int kind = 0; kind < KINDS; kind++) {
		struct view view = { .by = kind, .uid = UID_UNKNOWN };

		if (!(ledger->interval.kinds & BIT(kind)))
			continue;
		for (size_t i = 0; formats[i]; i++)
			formats[i]->print(out, &(struct report){ ledger, &view, .first = true });
	}
	fclose(out);
	for (size_t i = 0; i < size; i++)
		require((unsigned char)text[i] >= ' ' || text[i] == '\n' || text[i] == '\r');
	free(text);
}

static void record_again(const struct ledger *ledger)
{
	const struct membw_bytes *system = &ledger->interval.system;
	char error[RECORDING_ERROR_SIZE], *text;
	struct ledger copy = {};
	size_t size;
	FILE *out = open_memstream(&text, &size);

	json_print_recording(out, ledger);
	fclose(out);
	require(recording_parse(&copy, text, size, false, error) == LINE_TAKEN);
	require(!memcmp(&copy.interval.system, system, sizeof(*system)));
	ledger_clear(&copy);
	free(text);
}

int LLVMFuzzerTestOneInput(const __u8 *data, size_t size)
{
	const char *line = (const char *)data, *end = line + size;
	char error[RECORDING_ERROR_SIZE];
	struct ledger ledger = {};

	while (line < end) {
		const char *newline = memchr(line, '\n', end - line) ?: end;
		size_t length = newline - line;
		enum line_result result = LINE_APART;

		if (ledger.generation % 2)
			result = recording_parse(&ledger, line, length, true, error);
		if (result == LINE_APART)
			result = recording_parse(&ledger, line, length, false, error);
		if (result != LINE_TAKEN)
			break;
		print_everything(&ledger);
		record_again(&ledger);
		line = newline + (newline < end);
	}
	ledger_clear(&ledger);
	return 0;
}
