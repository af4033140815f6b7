/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_PROBES_H
#define MEMBW_PROBES_H

int membw_probes_init(void);
void membw_probes_exit(void);

#endif
