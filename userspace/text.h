/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Task and cgroup names are arbitrary bytes. They are cleaned once, as they
 * enter the ledger, so every view may assume UTF-8 with no control character.
 */
#ifndef MEMBWTOP_TEXT_H
#define MEMBWTOP_TEXT_H

#include <stdio.h>

#define TEXT_CLEAN_SIZE(bytes)	(4 * (size_t)(bytes) + 1)

enum text_origin {
	TEXT_RAW,	/* from the kernel: different names must stay different */
	TEXT_ESCAPED,	/* perhaps cleaned before: \xNN is left as it is */
};

/* Copy @text, with \xNN for each byte that is not part of harmless UTF-8. */
void text_clean(char *clean, size_t size, const char *text, enum text_origin origin);

/*
 * Copy as much of @clean as fits in @columns of a terminal, escaping what the
 * locale cannot show. Returns the columns used.
 */
int text_fit(char *fitted, size_t size, const char *clean, int columns);

/* Print @clean in double quotes, which JSON and Prometheus escape alike. */
void text_print_quoted(FILE *out, const char *clean);

#endif
