// SPDX-License-Identifier: GPL-2.0-only
/* Prints "SOCKET CHANNEL READ WRITE" for each emulated channel: its true bytes so far. */
#include <stdio.h>

#include "emulator/xeon.h"

#define SOCKETS		8
#define CHANNELS	32

int main(void)
{
	for (int i = 0; i < SOCKETS * CHANNELS; i++) {
		int socket = i / CHANNELS, channel = i % CHANNELS;
		uint64_t id = XEON_CHANNEL_ID(socket, channel);
		uint64_t read = xeon_count(XEON_CHANNEL, id, XEON_READ_BYTES);

		if (read != XEON_UNKNOWN)
			printf("%d %d %lu %lu\n", socket, channel, read,
			       xeon_count(XEON_CHANNEL, id, XEON_WRITE_BYTES));
	}
	return 0;
}
