// SPDX-License-Identifier: GPL-2.0-only
/* The names and forms that the interfaces share. */
#include <linux/bitops.h>
#include <linux/seq_file.h>

#include "text.h"

const char * const membw_count_names[MEMBW_COUNTS] = {
	[MEMBW_READ]		= "read_bytes",
	[MEMBW_WRITE]		= "write_bytes",
	[MEMBW_REMOTE_READ]	= "remote_read_bytes",
	[MEMBW_PMEM_READ]	= "pmem_read_bytes",
	[MEMBW_PMEM_WRITE]	= "pmem_write_bytes",
	[MEMBW_REMOTE_WRITE]	= "remote_write_bytes",
};

/* By bit number in &enum membw_state. */
static const char * const state_words[] = {
	"disabled",
	"counters-lost",
	"total-partial",
	"no-controllers",
	"writes-from-cores",
	"reads-from-llc-misses",
	"nt-stores-unseen",
	"updates-unseen",
	"no-task-writes",
	"records-short",
	"no-proc-hook",
};

static_assert(BIT(ARRAY_SIZE(state_words) - 1) == MEMBW_STATE_NO_PROC_HOOK);

/* Reads only the @valid elements of @counts. */
void membw_bytes_set(struct membw_bytes *bytes, const u64 *counts, u32 valid)
{
	enum membw_count count;

	bytes->valid = valid;
	for (count = 0; count < MEMBW_COUNTS; count++)
		bytes->count[count] = valid & BIT(count) ? counts[count] : 0;
}

void membw_text_state(char *text, size_t size, unsigned long state)
{
	unsigned int bit;
	int length;

	memset(text, 0, size);
	length = scnprintf(text, size, "%s", state ? "degraded:" : "ok");
	for_each_set_bit(bit, &state, ARRAY_SIZE(state_words))
		length += scnprintf(text + length, size - length, " %s", state_words[bit]);
}

/* A "key: value" line, at a fraction of seq_printf()'s cost. */
void membw_text_number(struct seq_file *seq, const char *key, u64 value)
{
	seq_puts(seq, key);
	seq_put_decimal_ull(seq, ": ", value);
	seq_putc(seq, '\n');
}

void membw_text_bytes(struct seq_file *seq, const char *prefix, const struct membw_bytes *bytes)
{
	enum membw_count count;

	for (count = 0; count < MEMBW_COUNTS; count++) {
		if (!(bytes->valid & BIT(count)))
			continue;
		seq_puts(seq, prefix);
		membw_text_number(seq, membw_count_names[count], bytes->count[count]);
	}
}
