// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Peak bandwidth is populated channels x transfers a second x 8 bytes. SMBIOS
 * has the speed, and EDAC knows which DIMMs share a channel.
 */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "peak.h"
#include "util.h"

#define BYTES_PER_TRANSFER	8

/* Offsets in a Memory Device, type 17 of DMTF DSP0134. */
#define DIMM_LENGTH		0x01
#define DIMM_DATA_WIDTH		0x0a
#define DIMM_SIZE		0x0c
#define DIMM_CONFIGURED_SPEED	0x20
#define DIMM_TECHNOLOGY		0x28
#define DIMM_TECHNOLOGY_DRAM	3	/* lower values are "other" and "unknown" */
#define DIMM_UNKNOWN		0xffff

struct dimms {
	unsigned int count;
	unsigned int speed;	/* in MT/s; 0 if unknown, or not the same for all */
};

static size_t find_files(glob_t *found, const char *sysfs, const char *pattern)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", sysfs, pattern);
	return glob(path, 0, NULL, found) ? 0 : found->gl_pathc;
}

static void add_dimm(struct dimms *dimms, const unsigned char *entry)
{
	unsigned int speed = entry[DIMM_CONFIGURED_SPEED] | entry[DIMM_CONFIGURED_SPEED + 1] << 8;

	if (!entry[DIMM_SIZE] && !entry[DIMM_SIZE + 1])
		return;
	if (entry[DIMM_LENGTH] > DIMM_TECHNOLOGY && entry[DIMM_TECHNOLOGY] > DIMM_TECHNOLOGY_DRAM)
		return;
	if (entry[DIMM_LENGTH] < DIMM_CONFIGURED_SPEED + 2 || speed == DIMM_UNKNOWN ||
	    entry[DIMM_DATA_WIDTH] != BYTES_PER_TRANSFER * CHAR_BIT ||
	    (dimms->count && speed != dimms->speed))
		speed = 0;
	dimms->speed = speed;
	dimms->count++;
}

static struct dimms read_dimms(const char *sysfs)
{
	struct dimms dimms = {};
	glob_t found = {};
	size_t count = find_files(&found, sysfs, "firmware/dmi/entries/17-*/raw");

	for (size_t i = 0; i < count; i++) {
		char entry[256] = {};

		if (read_text(entry, sizeof(entry), "%s", found.gl_pathv[i]))
			add_dimm(&dimms, (const unsigned char *)entry);
	}
	globfree(&found);
	return dimms;
}

/* DIMMs are listed by controller, each with a location such as "channel 1 slot 0". */
static unsigned int count_edac_channels(const char *sysfs)
{
	glob_t found = {};
	size_t count = find_files(&found, sysfs, "devices/system/edac/mc/mc*/*/dimm_location");
	unsigned int channels = 0;
	long controller = -1;
	__u64 seen = 0;

	for (size_t i = 0; i < count; i++) {
		const char *path = found.gl_pathv[i], *channel;
		long number = strtol(strstr(path, "/mc/mc") + strlen("/mc/mc"), NULL, 10);
		char location[64] = "";
		__u64 bit;

		read_text(location, sizeof(location), "%s", path);
		channel = strstr(location, "channel ");
		if (!channel)
			continue;
		if (number != controller)
			seen = 0;
		controller = number;
		bit = 1ULL << strtoul(channel + strlen("channel "), NULL, 10) % 64;
		channels += !(seen & bit);
		seen |= bit;
	}
	globfree(&found);
	return channels;
}

double socket_peak(const char *sysfs, unsigned int sockets, unsigned int channels)
{
	struct dimms dimms = read_dimms(sysfs);
	unsigned int populated;

	if (!dimms.speed || !sockets)
		return 0;
	populated = count_edac_channels(sysfs);
	if (!populated && dimms.count == channels)
		populated = channels;
	if (populated > dimms.count || populated % sockets)
		return 0;
	return (double)populated / sockets * dimms.speed * MEGA * BYTES_PER_TRANSFER;
}
