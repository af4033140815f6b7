/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds the module's totals against the model's truth. The model stands still
 * while a reading is taken, so a healthy machine's totals agree to the byte.
 */
#ifndef SELFTESTS_AUDIT_H
#define SELFTESTS_AUDIT_H

#include "truth.h"

#define CHANNELS_MAX	24
#define STATE_SIZE	256

struct reading {
	struct traffic controllers, true_controllers;
	struct traffic own, true_own;		/* the calling process's */
	long long timestamp_ns, measured_ns, controllers_measured_ns;
	bool degraded;				/* beyond what is usual here */
};

/* Follows the module through a disturbance, a burst of traffic at a time. */
struct audit {
	char usual_state[STATE_SIZE];
	struct reading last;
	int steps;
	int degraded;		/* steps in which the state said so */
	int spikes;		/* steps with more than the truth */
	int silent_losses;	/* steps with less, and no word of it */
};

/* Whether the machine's --cpu is among these space-separated names. */
bool cpu_is(const char *names);
int socket_count(void);
/* Reads and writes some memory of every DRAM node, on the caller's CPU. */
void stir_memory(long mib_each);
/* Stops the model's traffic, and waits until the module has published all of it. */
void stand_still(void);

void audit_start(struct audit *audit);
void audit_step(struct audit *audit);
/* Starts a shell command and takes steps until it ends. Returns its wait status. */
int audit_beside(struct audit *audit, const char *command);
/* Checks that there was no spike and no silent loss, and that the module recovers by itself. */
void audit_finish(struct audit *audit, const char *what);

/* Checks, over some new traffic, that the totals are exact and the caller's reads within 2%. */
void check_totals(const char *what);

#endif
