/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_TEXT_H
#define MEMBW_TEXT_H

#include <linux/types.h>

#include "../uapi/membw.h"

struct seq_file;

extern const char * const membw_count_names[MEMBW_COUNTS];

void membw_bytes_set(struct membw_bytes *bytes, const u64 *counts, u32 valid);
void membw_text_state(char *text, size_t size, unsigned long state);
void membw_text_number(struct seq_file *seq, const char *key, u64 value);
void membw_text_bytes(struct seq_file *seq, const char *prefix, const struct membw_bytes *bytes);

#endif
