/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_RETIRED_H
#define MEMBW_RETIRED_H

struct membw_thread;

/* All of these need membw_lock. */
void membw_retire(struct membw_thread *thread);
void membw_retired_release(void);
void membw_retired_exit(void);

#endif
