/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_LEDGER_H
#define MEMBW_LEDGER_H

#include <linux/types.h>

struct membw_billing;
struct membw_thread;

typedef int membw_thread_visitor(const struct membw_thread *thread, void *data);

/* All of these need membw_lock. */
void membw_ledger_post(struct membw_billing *billing);
void membw_ledger_drop_claims(void);
int membw_ledger_visit_threads(u64 since, void *data, membw_thread_visitor *visit);

void membw_ledger_exit(void);

#endif
