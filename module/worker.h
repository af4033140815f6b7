/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_WORKER_H
#define MEMBW_WORKER_H

void membw_worker_kick(void);
int membw_worker_start(void);
void membw_worker_stop(void);
void membw_worker_exit(void);

#endif
