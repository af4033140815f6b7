/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Loading the module, and saying why it is not there. */
#ifndef MEMBWTOP_LOADER_H
#define MEMBWTOP_LOADER_H

/* Load it if it is not loaded, or die with the cause and the remedy. */
void module_load(void);
/* The cause and the remedy, for a module that is not loaded. Changes nothing. */
const char *module_absence(void);
/* The same for the errno of perf_open(). */
const char *perf_absence(int error);

#endif
