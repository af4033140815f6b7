/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where reports go: a stream, or a file that each report replaces. */
#ifndef MEMBWTOP_OUTPUT_H
#define MEMBWTOP_OUTPUT_H

#include "options.h"

struct output {
	const struct format *format;
	const char *name;
	FILE *stream;
	char *replaced;		/* the file, if there is no @stream */
	bool started;
};

/* The file of -o, or else @usual. Dies if it cannot be written. */
struct output output_open(const struct options *options, FILE *usual);
void output_print(struct output *output, struct report *report);
void output_close(struct output *output);
/* Flush @stream. Exits quietly if its reader has gone, and dies on other errors. */
void flush_or_die(FILE *stream, const char *name);

#endif
