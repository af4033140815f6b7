// SPDX-License-Identifier: GPL-2.0-or-later
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "options.h"
#include "sources/counter.h"
#include "sources/procfs.h"
#include "sources/recording.h"
#include "unit.h"

static void keys_are_matched_by_name(void **state)
{
	char text[] = "new_key: 1\nchildren_read_bytes: 7\nread_bytes: 18446744073709551615\n"
		      "task_write_bytes: 3\nstate: degraded: a b\nload_id: 9";
	struct keyed keyed = keyed_parse(text, '\n', ':');

	assert_int_equal(keyed.bytes.valid, BIT(MEMBW_READ));
	assert_int_equal(keyed.bytes.count[MEMBW_READ], UINT64_MAX);
	assert_int_equal(keyed.children.count[MEMBW_READ], 7);
	assert_int_equal(keyed.tasks.valid, BIT(MEMBW_WRITE));
	assert_int_equal(keyed.load_id, 9);
	assert_string_equal(keyed.state, "degraded: a b");
}

static void a_name_cannot_forge_stat_fields(void **state)
{
	int dir = open(*state, O_RDONLY);
	struct task_stat stat;

	put_text(*state, ".", "stat",
		 "5 (a) Z 1 (\n) S 42 5 5 0 -1 4 0 0 0 0 0 0 0 0 20 0 1 0 987 1000 3\n");
	assert_true(task_stat_read(dir, "stat", &stat));
	close(dir);
	assert_string_equal(stat.comm, "a) Z 1 (\n");
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 42);
	assert_int_equal(stat.start_ticks, 987);
}

static void seconds_are_read_as_typed(void **state)
{
	static const char *const halves[] = { "0.5", ".5", " 0.50 ", "500ms", "0.5 s", "5e-1" };
	static const char *const bad[] = {
		"", "0,5", "-1", "nan", "inf", "0x10", "1x", "1e99", "0"
	};
	__u64 ns;

	for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
		ns = 0;
		assert_null(parse_interval(halves[i], &ns));
		assert_int_equal(ns, NSEC_PER_SEC / 2);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_non_null(parse_interval(bad[i], &ns));
}

static void cgroups_are_read_as_pasted(void **state)
{
	static const char *const same[] = {
		"/a/b", "a/b", "a//b/", "./a/b", "0::/a/b", "/sys/fs/cgroup/a/b",
		"/sys/fs/cgroup/unified/a/b",
	};

	for (size_t i = 0; i < ARRAY_SIZE(same); i++) {
		char *path = parse_cgroup(same[i]);

		assert_string_equal(path, "/a/b");
		free(path);
	}
}

static void multiplexed_counts_are_scaled(void **state)
{
	const struct counter_value before = { 1000, 50, 50 };

	assert_int_equal(counter_between(&before, &(struct counter_value){ 1300, 150, 75 }), 1200);
	assert_true(isnan(counter_between(&before, &(struct counter_value){ 1000, 150, 50 })));
}

#define INTERVAL "{\"version\": 1, \"time\": 1, \"interval_s\": 1, \"state\": \"ok\", " \
		 "\"system\": {}, \"by\": \"socket\", \"rows\": []}"

static void check_appending(const char *root, const char *before, int status, const char *after)
{
	char path[PATH_MAX], text[512];
	int result;

	put_text(root, ".", "file", before);
	snprintf(path, sizeof(path), "%s/file", root);
	if (!fork()) {
		FILE *file;

		/* Or exit() would print the parent's pending output again. */
		close(STDOUT_FILENO);
		file = recording_open(path);
		_exit(fputs("next", file) < 0 || fclose(file));
	}
	assert_true(wait(&result) > 0 && WIFEXITED(result));
	assert_int_equal(WEXITSTATUS(result), status);
	assert_true(read_text(text, sizeof(text), "%s", path));
	assert_string_equal(text, after);
}

static void appending_drops_only_an_unfinished_interval(void **state)
{
	static const char other[] = "{\"version\":3,\"sources\":[]}";

	check_appending(*state, "", 0, "next");
	check_appending(*state, "{\"version\": 1, \"ti", 0, "next");
	check_appending(*state, INTERVAL "\n{\"version\": 1, \"time\": 2", 0, INTERVAL "\nnext");
	check_appending(*state, INTERVAL, 0, INTERVAL "\nnext");
	check_appending(*state, other, EXIT_BAD_INPUT, other);
}

int test_parsers(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_are_matched_by_name),
		directory_test(a_name_cannot_forge_stat_fields),
		cmocka_unit_test(seconds_are_read_as_typed),
		cmocka_unit_test(cgroups_are_read_as_pasted),
		cmocka_unit_test(multiplexed_counts_are_scaled),
		directory_test(appending_drops_only_an_unfinished_interval),
	};

	return cmocka_run_group_tests_name("parsers", tests, NULL, NULL);
}
