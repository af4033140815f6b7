// SPDX-License-Identifier: GPL-2.0-only
/* The cgroup table of a seeded random tree, with odd names and with paths beyond PATH_MAX. */
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/truth.h"
#include "workloads/kernels.h"

#define DEPTH		4
#define CHILDREN	4
#define CHAIN		18

static uint64_t seed = 1;
static int listed, left_out, wrong;

static void append_escaped(char *path, const char *name)
{
	char *end = path + strlen(path);

	*end++ = '/';
	for (; *name; name++)
		end += strchr(" \t\\", *name) ? sprintf(end, "\\%03o", *name) :
						sprintf(end, "%c", *name);
}

/* Makes @name, checks its line, and returns its descriptor. @path grows by the name. */
static int add_group(int parent, char *path, size_t true_length, const char *name)
{
	long long id;
	struct stat status;
	int directory;

	must(mkdirat(parent, name, 0755));
	directory = (int)must(openat(parent, name, O_DIRECTORY));
	must(fstat(directory, &status));
	append_escaped(path, name);
	id = text_value(cgroup_line(file_read(CGROUPS_FILE), path), "id");

	if (true_length < PATH_MAX) {
		listed++;
		wrong += id != (long long)status.st_ino;
	} else {
		left_out++;
		wrong += !!strstr(file_read(CGROUPS_FILE),
				  format(" id=%llu\n", (unsigned long long)status.st_ino));
	}
	return directory;
}

static void grow_tree(int parent, char *path, int depth)
{
	static const char letters[] = "abcdefgh \t\\\x01\xff";
	size_t length = strlen(path);

	for (int child = 0; child < CHILDREN - depth / 2 && depth < DEPTH; child++) {
		char name[8] = { (char)('0' + child) };
		int directory;

		for (int i = (int)(next_random(&seed) % 6); i; i--)
			name[i] = letters[next_random(&seed) % strlen(letters)];
		directory = add_group(parent, path, 0, name);
		grow_tree(directory, path, depth + 1);
		close(directory);
		path[length] = '\0';
	}
}

/* Sixteen steps leave room for a name of 14 characters, and each level has a later sibling. */
static void grow_chain(int parent, char *path, int depth)
{
	static const int sizes[] = { 15, 14, 1 };
	size_t length = strlen(path);
	char name[NAME_MAX + 1];
	int directory;

	if (depth == CHAIN)
		return;
	snprintf(name, sizeof(name), "%0254d", depth);
	directory = add_group(parent, path, length + 1 + strlen(name), name);
	grow_chain(directory, path, depth + 1);
	close(directory);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		path[length] = '\0';
		snprintf(name, sizeof(name), "%0*d", sizes[i], 7);
		close(add_group(parent, path, length + 1 + strlen(name), name));
	}
	path[length] = '\0';
}

int main(void)
{
	static char path[2 * PATH_MAX];
	int root = (int)must(open(CGROUP_ROOT, O_DIRECTORY));

	grow_tree(root, path, 0);
	tap_check(listed > 100 && !wrong, "of %d odd paths, %d are wrong", listed, wrong);

	listed = 0;
	wrong = 0;
	grow_chain(root, path, 0);
	tap_check(listed && left_out && !wrong,
		  "%d long paths are listed and %d too long left out, %d wrongly",
		  listed, left_out, wrong);
	/* No path reaches the deepest, so the runner could not remove them. */
	tap_equal(shell("find " CGROUP_ROOT " -mindepth 1 -depth -type d -delete"), 0,
		  "all can be removed");
	return tap_done();
}
