// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "peak.h"
#include "unit.h"

#define DRAM	3
#define OPTANE	7

static void put_dimm(const char *root, int slot, int gib, int speed, int technology)
{
	unsigned char entry[0x56] = {
		[0] = 17, [1] = 0x54, [0x0a] = 64, [0x0d] = gib * 4,
		[0x20] = speed & 0xff, [0x21] = speed >> 8, [0x28] = technology,
	};

	put_bytes(root, entry, sizeof(entry), "firmware/dmi/entries/17-%d/raw", slot);
}

/* Two sockets, each with three channels of two DIMMs, and an empty slot. */
static void put_dimms(const char *root)
{
	for (int slot = 0; slot < 12; slot++)
		put_dimm(root, slot, 16, 2666, DRAM);
	put_dimm(root, 12, 0, 0, 0);
}

static void dimms_on_one_channel_count_once(void **state)
{
	put_dimms(*state);
	for (int slot = 0; slot < 12; slot++) {
		char where[32];

		snprintf(where, sizeof(where), "channel %d slot %d\n", slot % 6 / 2, slot % 2);
		put_bytes(*state, where, strlen(where),
			  "devices/system/edac/mc/mc%d/dimm%d/dimm_location", slot / 6, slot % 6);
	}
	assert_int_equal(socket_peak(*state, 2, 12), 3 * 2666000000LL * 8);
}

static void without_edac_the_dimms_must_match_the_channels(void **state)
{
	put_dimms(*state);
	put_dimm(*state, 13, 16, 2400, OPTANE);
	assert_int_equal(socket_peak(*state, 2, 12), 6 * 2666000000LL * 8);
	assert_int_equal(socket_peak(*state, 2, 6), 0);
}

static void an_unsure_speed_gives_no_peak(void **state)
{
	assert_int_equal(socket_peak(*state, 2, 12), 0);
	put_dimms(*state);
	put_dimm(*state, 3, 16, 2400, DRAM);
	assert_int_equal(socket_peak(*state, 2, 12), 0);
}

int test_peak(void)
{
	const struct CMUnitTest tests[] = {
		directory_test(dimms_on_one_channel_count_once),
		directory_test(without_edac_the_dimms_must_match_the_channels),
		directory_test(an_unsure_speed_gives_no_peak),
	};

	return cmocka_run_group_tests_name("peak", tests, NULL, NULL);
}
