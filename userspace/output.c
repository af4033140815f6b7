// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"

void flush_or_die(FILE *stream, const char *name)
{
	if (!fflush(stream) && !ferror(stream))
		return;
	/* A signal that interrupts a write is one that asks for the end. */
	if (errno == EPIPE || errno == EINTR) {
		if (before_dying)
			before_dying();
		_exit(EXIT_SUCCESS);
	}
	die(EXIT_FAILURE, "cannot write %s: %m", name);
}

/* Beside the target, and not ending in .prom, so that node_exporter passes over it. */
static int create_temporary(const struct output *output, char path[static PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s.XXXXXX", output->replaced);
	return mkostemp(path, O_CLOEXEC);
}

static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

static void replace_file(const struct output *output, const struct report *report)
{
	char path[PATH_MAX];
	int fd = create_temporary(output, path);
	FILE *stream;
	bool failed;

	if (fd < 0)
		die(EXIT_FAILURE, "cannot write %s: %m", output->name);
	stream = allocated(fdopen(fd, "w"));
	output->format->print(stream, report);
	failed = fchmod(fd, mode_for(output->replaced)) || ferror(stream);
	if (fclose(stream) || failed || rename(path, output->replaced)) {
		int error = errno;

		unlink(path);
		die(EXIT_FAILURE, "cannot write %s: %s", output->name, strerror(error));
	}
}

static bool is_same_file(const char *path, const struct stat *status)
{
	struct stat other;

	return path && !stat(path, &other) && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

struct output output_open(const struct options *options, FILE *usual)
{
	struct output output = { options->format, "the output" };
	const char *path = options->output;
	char temporary[PATH_MAX];
	struct stat status;
	bool exists;
	int fd;

	output.stream = options->to_stdout ? stdout : usual;
	if (!path)
		return output;
	output.name = path;
	exists = !stat(path, &status);
	if (exists && S_ISREG(status.st_mode) &&
	    (is_same_file(options->replay, &status) || is_same_file(options->record, &status)))
		die(EXIT_BAD_INPUT, "-o %s would overwrite the recording", path);

	if (options->format != &format_prometheus || !*path ||
	    (exists && !S_ISREG(status.st_mode))) {
		output.stream = fopen(path, "we");
		if (!output.stream)
			die(EXIT_BAD_INPUT, "-o: cannot write %s: %m", path);
		return output;
	}
	output.stream = NULL;
	output.replaced = allocated(realpath(path, NULL) ?: strdup(path));
	fd = create_temporary(&output, temporary);
	if (fd < 0)
		die(EXIT_BAD_INPUT, "-o: cannot write in the directory of %s: %m", path);
	unlink(temporary);
	close(fd);
	return output;
}

void output_print(struct output *output, struct report *report)
{
	report->first = !output->started;
	output->started = true;
	if (!output->stream) {
		replace_file(output, report);
		return;
	}
	output->format->print(output->stream, report);
	flush_or_die(output->stream, output->name);
}

void output_close(struct output *output)
{
	free(output->replaced);
	if (!output->stream)
		return;
	flush_or_die(output->stream, output->name);
	if (output->stream != stdout && output->stream != stderr && fclose(output->stream))
		die(EXIT_FAILURE, "cannot write %s: %m", output->name);
}
