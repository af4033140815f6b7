// SPDX-License-Identifier: GPL-2.0-only
/* The guest's standard streams and exit status. No guest time passes while the host blocks. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "model.h"

static char bounce[XEON_IO_SIZE];

uint64_t host_read(struct cpu *cpu, uint64_t buffer, uint64_t size)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	ssize_t length;

	if (poll(&input, 1, 0) <= 0)
		return 0;
	length = read(STDIN_FILENO, bounce, MIN(size, sizeof(bounce)));
	if (length <= 0 || !xeon_copy_virtual(cpu->index, buffer, bounce, length, true))
		return XEON_IO_END;
	return length;
}

uint64_t host_write(struct cpu *cpu, uint64_t buffer, uint64_t size, uint64_t fd)
{
	struct pollfd output = { .fd = fd, .events = POLLOUT };

	if ((fd != STDOUT_FILENO && fd != STDERR_FILENO) || size > sizeof(bounce) ||
	    !xeon_copy_virtual(cpu->index, buffer, bounce, size, false))
		return XEON_IO_END;
	for (size_t done = 0; done < size;) {
		ssize_t length = write(output.fd, bounce + done, size - done);

		if (length >= 0)
			done += length;
		else if (errno == EAGAIN || errno == EINTR)
			poll(&output, 1, -1);
		else
			return XEON_IO_END;
	}
	return size;
}

uint64_t host_window_size(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (uint64_t)size.ws_row << 16 | size.ws_col;
}

void host_exit(uint64_t status)
{
	dprintf(XEON_STATUS_FD, "%u\n", (uint8_t)status);
	_exit(0);
}
