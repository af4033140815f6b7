/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RELAY_H
#define RELAY_H

#include <stdbool.h>

/* The exit status when the machine, not the command, has failed. */
#define VM_FAILED	125

void relay_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Reports errno, and ends the machine. */
_Noreturn void fail(const char *what);

/* Runs a command on the host's standard streams, and returns its status as a shell would. */
int relay_run(char *const argv[], bool terminal);

#endif
