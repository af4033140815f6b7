/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_PLAN_H
#define MEMBW_PLAN_H

#include <linux/types.h>

#include "../uapi/membw.h"
#include "xeon.h"

#define MEMBW_MODES	(MEMBW_MODE_SHARED + 1)

/* Never more than three: on SMT hosts that leaves one to perf, and spares TSX. */
enum membw_slot {
	MEMBW_SLOT_READ,
	MEMBW_SLOT_OFFCORE,
	MEMBW_SLOT_STORE,
	MEMBW_SLOTS,
};

/**
 * struct membw_plan - how one mode spends the core counters on this machine
 * @mode: the mode
 * @roles: the role in each slot, or %MEMBW_ROLES if it is unused
 * @own_is_read: lines counted as owned are among those read and evicted dirty
 * @valid: the task counts that it yields, as bits of &enum membw_count
 * @state: the &enum membw_state flags that hold while it is in use
 */
struct membw_plan {
	enum membw_mode mode;
	enum membw_role roles[MEMBW_SLOTS];
	bool own_is_read;
	u32 valid;
	u32 state;
};

extern const char * const membw_mode_names[MEMBW_MODES];

int membw_plan_prove_events(void);
bool membw_plan_is_unproven(void);
int membw_plan_make(struct membw_plan *plan, enum membw_mode mode);
const struct membw_core_event *membw_plan_event(enum membw_role role);
const char *membw_role_name(enum membw_role role);

#endif
