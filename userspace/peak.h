/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef MEMBWTOP_PEAK_H
#define MEMBWTOP_PEAK_H

/*
 * A socket's theoretical DRAM bandwidth in bytes a second, or 0 where it cannot
 * be established. @sysfs is "/sys"; @channels are those being counted.
 */
double socket_peak(const char *sysfs, unsigned int sockets, unsigned int channels);

#endif
