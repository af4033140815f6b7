// SPDX-License-Identifier: GPL-2.0-only
/* Carries a command's standard streams to and from the host, through pipes or a terminal. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../call.h"
#include "relay.h"

/* The host cannot interrupt us, so while its input is open we ask this often. */
#define TERMINAL_POLL_MS	20
#define PIPE_POLL_MS		100

enum { INPUT, OUTPUT, ERRORS, CHILDREN, NR_WATCHED };

static struct pollfd watched[NR_WATCHED];
static char input[XEON_IO_SIZE];
static size_t input_start, input_end;
static bool input_ended;

void relay_message(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	xeon_call(XEON_CALL_WRITE, (unsigned long)text, strlen(text), STDERR_FILENO);
}

void fail(const char *what)
{
	relay_message("vm: %s: %s\n", what, strerror(errno));
	xeon_call(XEON_CALL_EXIT, VM_FAILED, 0, 0);
	abort();
}

static void close_stream(int stream)
{
	close(watched[stream].fd);
	watched[stream].fd = -1;
}

/* Returns how much was there. */
static ssize_t pass_output(int stream)
{
	char buffer[XEON_IO_SIZE];
	ssize_t length = read(watched[stream].fd, buffer, sizeof(buffer));

	if (length < 0 && errno == EAGAIN)
		return 0;
	/* If the host's reader has gone, the command gets its SIGPIPE. */
	if (length <= 0 ||
	    (long)xeon_call(XEON_CALL_WRITE, (unsigned long)buffer, length, stream) != length) {
		close_stream(stream);
		return 0;
	}
	return length;
}

static void pass_input(void)
{
	while (!input_ended) {
		long length;

		if (input_start == input_end) {
			/* The model cannot take a page fault, nor break copy-on-write. */
			for (size_t i = 0; i < sizeof(input); i += 4096)
				input[i] = 0;
			input[sizeof(input) - 1] = 0;
			length = (long)xeon_call(XEON_CALL_READ, (unsigned long)input,
						 sizeof(input), 0);
			input_start = 0;
			input_end = length > 0 ? length : 0;
			input_ended = length == XEON_IO_END;
			if (length <= 0)
				break;
		}
		length = write(watched[INPUT].fd, input + input_start, input_end - input_start);
		if (length < 0) {
			input_ended = errno != EAGAIN;
			break;
		}
		input_start += length;
	}
	watched[INPUT].events = input_start < input_end ? POLLOUT : 0;
	if (input_ended && watched[INPUT].fd >= 0)
		close_stream(INPUT);
}

static struct winsize host_window(void)
{
	unsigned long size = xeon_call(XEON_CALL_WINDOW_SIZE, 0, 0, 0);

	return (struct winsize){ .ws_row = size >> 16, .ws_col = size & 0xffff };
}

static pid_t fork_on_terminal(void)
{
	struct winsize size = host_window();
	pid_t child = forkpty(&watched[OUTPUT].fd, NULL, NULL, &size);

	if (child > 0)
		watched[INPUT].fd = dup(watched[OUTPUT].fd);
	watched[ERRORS].fd = -1;
	return child;
}

static pid_t fork_on_pipes(void)
{
	int ends[ERRORS + 1][2];
	pid_t child;

	for (int stream = INPUT; stream <= ERRORS; stream++)
		if (pipe2(ends[stream], O_CLOEXEC))
			fail("pipe");
	child = fork();
	for (int stream = INPUT; stream <= ERRORS; stream++) {
		int theirs = ends[stream][stream != INPUT];

		if (child)
			close(theirs);
		else
			dup2(theirs, stream);
		watched[stream].fd = ends[stream][stream == INPUT];
	}
	if (!child)
		setsid();
	return child;
}

/* As init, we also inherit every orphan. Returns -1 while @child lives. */
static int reap(pid_t child)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	if (read(watched[CHILDREN].fd, &info, sizeof(info)) < 0)
		fail("signalfd");
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == child)
			return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	return -1;
}

static int relay(pid_t child, bool terminal)
{
	int status = -1, poll_ms = terminal ? TERMINAL_POLL_MS : PIPE_POLL_MS;

	while (status < 0) {
		pass_input();
		if (terminal) {
			struct winsize size = host_window();

			ioctl(watched[OUTPUT].fd, TIOCSWINSZ, &size);
		}
		if (poll(watched, NR_WATCHED, input_ended ? -1 : poll_ms) <= 0)
			continue;
		input_ended |= watched[INPUT].revents & (POLLERR | POLLHUP);
		for (int stream = OUTPUT; stream <= ERRORS; stream++)
			if (watched[stream].revents)
				pass_output(stream);
		if (watched[CHILDREN].revents)
			status = reap(child);
	}

	/* What the command left running must not keep the streams flowing. */
	kill(-1, SIGKILL);
	for (int stream = OUTPUT; stream <= ERRORS; stream++)
		while (pass_output(stream))
			;
	return status;
}

int relay_run(char *const argv[], bool terminal)
{
	sigset_t blocked;
	pid_t child;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGCHLD);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	child = terminal ? fork_on_terminal() : fork_on_pipes();
	if (child < 0)
		fail("fork");
	if (!child) {
		int error;

		sigprocmask(SIG_UNBLOCK, &blocked, NULL);
		execvp(argv[0], argv);
		error = errno;
		fprintf(stderr, "vm: %s: %s\n", argv[0], strerror(error));
		_exit(error == ENOENT ? 127 : 126);
	}

	watched[CHILDREN].fd = signalfd(-1, &blocked, 0);
	for (int i = 0; i < NR_WATCHED; i++) {
		watched[i].events = POLLIN;
		fcntl(watched[i].fd, F_SETFL, O_NONBLOCK);
	}
	return relay(child, terminal);
}
