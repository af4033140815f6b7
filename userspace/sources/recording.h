/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Recordings: JSON lines, one for each interval. */
#ifndef MEMBWTOP_RECORDING_H
#define MEMBWTOP_RECORDING_H

#include "ledger.h"

#define RECORDING_LINE_MAX	(64 << 20)
#define RECORDING_ERROR_SIZE	256

enum line_result {
	LINE_TAKEN,
	LINE_APART,	/* it cannot be joined, so it was left for the next interval */
	LINE_CUT,	/* it stops in the middle of an object */
	LINE_BAD,
};

/* Enter a line in @ledger, or @join it to the current interval. @error tells of a fault. */
enum line_result recording_parse(struct ledger *ledger, const char *line, size_t length, bool join,
				 char error[static RECORDING_ERROR_SIZE]);

/* Open @path for appending, or die. */
FILE *recording_open(const char *path);

#endif
