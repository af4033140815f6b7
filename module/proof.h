/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_PROOF_H
#define MEMBW_PROOF_H

#include <linux/bits.h>

struct membw_core_event;

/* Kinds of memory access that an event can be shown to count. */
#define MEMBW_SEES_LOAD_MISSES	BIT(0)
#define MEMBW_SEES_STORE_MISSES	BIT(1)
#define MEMBW_SEES_NT_STORES	BIT(2)
#define MEMBW_SEES_UPDATES	BIT(3)

int membw_prove(const struct membw_core_event *event, unsigned long walks);

#endif
