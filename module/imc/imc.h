/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_IMC_IMC_H
#define MEMBW_IMC_IMC_H

#include <linux/types.h>

#include "../../uapi/membw.h"

/**
 * enum membw_imc_result - how much of a period the controllers were counted for
 * @MEMBW_IMC_WHOLE: every real channel, for all of it
 * @MEMBW_IMC_PAUSED: not all of it, on purpose
 * @MEMBW_IMC_PARTIAL: some channel was missed
 * @MEMBW_IMC_NONE: there is no real channel
 */
enum membw_imc_result {
	MEMBW_IMC_WHOLE,
	MEMBW_IMC_PAUSED,
	MEMBW_IMC_PARTIAL,
	MEMBW_IMC_NONE,
};

/* These need membw_lock. Counts are by &enum membw_count, as indexes or as bits. */
void membw_imc_choose(u32 counts, bool run);
enum membw_imc_result membw_imc_poll(u64 *counted);
void membw_imc_publish(struct membw_bytes *total);

/* These tell what is fixed at load. */
unsigned int membw_imc_rows(const struct membw_channel **result);
bool membw_imc_can_count(enum membw_count count);
bool membw_imc_has_hbm(void);
void membw_imc_describe(struct membw_info *info, u32 counts);

int membw_imc_init(void);
void membw_imc_exit(void);

#endif
