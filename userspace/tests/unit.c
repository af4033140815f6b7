// SPDX-License-Identifier: GPL-2.0-or-later
#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "unit.h"

__u64 random_below(__u64 limit)
{
	static unsigned short seed[3] = { 1, 2, 3 };
	__u64 high = nrand48(seed);

	return (high << 31 | nrand48(seed)) % limit;
}

int make_directory(void **state)
{
	char *path;

	if (asprintf(&path, "%s/membwtop-XXXXXX", getenv("TMPDIR") ?: "/tmp") < 0)
		return -1;
	*state = path;
	return mkdtemp(path) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

int remove_directory(void **state)
{
	int result = nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);

	free(*state);
	return result;
}

void put_bytes(const char *root, const void *data, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s/", root);
	va_list args;
	FILE *file;

	va_start(args, path_format);
	vsnprintf(path + length, sizeof(path) - length, path_format, args);
	va_end(args);
	for (char *slash = path + length; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	file = fopen(path, "w");
	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
}

void put_text(const char *root, const char *directory, const char *name, const char *text)
{
	put_bytes(root, text, strlen(text), "%s/%s", directory, name);
}

int main(void)
{
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return test_ledger() + test_parsers() + test_peak() + test_perf() + test_pmu() +
	       test_text() ? 1 : 0;
}
