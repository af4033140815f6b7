// SPDX-License-Identifier: GPL-2.0-only
/* What an ordinary user must not be able to do. See Documentation/security.md. */
// machine: --kernel {6.1,6.12} --append slab_nomerge
// timeout: 400
#include <dirent.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/xeon.h"
#include "lib/device.h"
#include "lib/tap.h"

#define PAGE		(4 * KIB)
#define READING_ROUNDS	100
#define CHILDREN	300
#define LINEAGES	15
#define GENERATIONS	15
/* Records of tasks that come and go by themselves, and a slab's rounding. */
#define SPARE_RECORDS	50
/* Far longer than unloading takes, even with every check of the debug kernel. */
#define UNLOAD_SECONDS	20

static const char *const public_files[] = {
	"/proc/self/membw", "/proc/thread-self/membw", MACHINE_FILE, "/proc/membw_events",
	SYSFS_DIR "/read_bytes", SYSFS_DIR "/socket1/write_bytes", SYSFS_DIR "/state",
};

static struct shared {
	_Atomic bool stalled;
	_Atomic int unload_result;
} *shared;

static pid_t neighbour;
static int inherited_device;
static const char *stalled_path;

static long long open_error(const char *path, int flags)
{
	long long fd = or_errno(open(path, flags));

	return fd < 0 ? fd : close((int)fd);
}

static void check_closed(const char *who)
{
	tap_equal(process_traffic(neighbour).read, -EACCES, "%s: another's process file", who);
	tap_equal(thread_traffic(neighbour, neighbour).read, -EACCES, "%s: its thread's", who);
	tap_equal(open_error(CGROUPS_FILE, O_RDONLY), -EACCES, "%s: the cgroup table", who);
	tap_equal(open_error(DEVICE_PATH, O_RDONLY), -EACCES, "%s: the device", who);
	tap_equal(knob_write("period_ms", "10"), -EACCES, "%s: a setting", who);
	tap_equal(open_error("/sys/module/membw/parameters/period_ms", O_WRONLY), -EACCES,
		  "%s: a parameter", who);
	tap_equal(or_errno(ioctl(inherited_device, MEMBW_END_PERIOD_IOCTL, 0)), -EPERM,
		  "%s: ending the period, even on an open device", who);
	tap_check(process_traffic(getpid()).read >= 0, "%s: one's own counts can be read", who);
}

static void be_neighbour(void)
{
	become_user(ORDINARY_USER + 1);
}

static void read_others(void)
{
	become_user(ORDINARY_USER);
	check_closed("a user");
	must(unshare(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWCGROUP));
	must(file_write("/proc/self/uid_map", format("0 %d 1", ORDINARY_USER)));
	check_closed("root of a user namespace");
}

static void privacy(void)
{
	neighbour = spawn_and_hold(be_neighbour);
	inherited_device = device_open();
	tap_in_child(read_others);
	close(inherited_device);
	reap(neighbour);
}

static void spin(void)
{
	become_user(ORDINARY_USER);
	pin_to_cpu(1);
	for (;;)
		;
}

static long long ipis(void)
{
	return (long long)xeon_count(XEON_CPU, 1, XEON_IPIS);
}

static void read_everything(void)
{
	long long before;
	int good = 0;

	become_user(ORDINARY_USER);
	sleep_ms(500);
	before = ipis();
	for (int i = 0; i < READING_ROUNDS; i++) {
		good += file_read(public_files[i % ARRAY_SIZE(public_files)]) &&
			process_traffic(neighbour).read >= 0 &&
			times_listed("/proc/self", "membw", PAGE) == 1;
	}
	/* The kernel may send a few of its own. */
	tap_at_most((double)(ipis() - before), READING_ROUNDS / 10.0, "IPIs to a busy task's CPU");
	tap_equal(good, READING_ROUNDS, "while a user reads its files and the machine's");
}

/* Closing a file wakes it, and with an IPI if it is on another CPU. */
static void pin_rcu_thread(unsigned long cpus)
{
	pid_t pid = process_named("rcu_preempt");

	pid = (pid_t)must(pid < 0 ? process_named("rcu_sched") : pid);
	must(syscall(SYS_sched_setaffinity, pid, sizeof(cpus), &cpus));
}

static void interrupts(void)
{
	long long before;

	pin_to_cpu(0);
	neighbour = spawn(spin);
	sleep_ms(100);
	freeze_period();
	pin_rcu_thread(1 << 0);
	tap_in_child(read_everything);
	pin_rcu_thread(~0UL);

	before = ipis();
	for (int i = 0; i < READING_ROUNDS / 5; i++)
		end_period();
	tap_check(ipis() - before >= READING_ROUNDS / 5, "root's requests are seen to send them");
	reap(neighbour);
	thaw_period();
	pin_to_cpu(-1);
}

/* Counted by shrinking first, which also empties KASAN's quarantine. */
static long long records(const char *cache)
{
	sleep_ms(3000);
	must(file_write(format("/sys/kernel/slab/%s/shrink", cache), "1"));
	return must(file_number(format("/sys/kernel/slab/%s/objects", cache)));
}

static void read_own_file(void)
{
	must(open("/proc/self/membw", O_RDONLY));
}

static void fork_many(void)
{
	become_user(ORDINARY_USER);
	for (int i = 0; i < CHILDREN; i++)
		wait_for(spawn(read_own_file));
}

/* Each waits for its child. The last child is left unreaped, to the subreaper. */
static void run_lineage(void)
{
	siginfo_t info;

	for (int left = GENERATIONS; left; left--) {
		pid_t child = (pid_t)must(fork());

		if (child) {
			must(waitid(P_PID, child, &info, WEXITED | (left == 1 ? WNOWAIT : 0)));
			return;
		}
	}
}

static void keep_zombies(void)
{
	become_user(ORDINARY_USER);
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (int i = 0; i < LINEAGES; i++)
		wait_for(spawn(run_lineage));
}

static void check_records(void (*user)(void), int tasks_left, const char *what)
{
	long long threads = records("membw_thread"), processes = records("membw_process");
	pid_t pid = spawn_and_hold(user);

	tap_at_most((double)records("membw_thread"), (double)(threads + tasks_left + SPARE_RECORDS),
		    "%s: thread records", what);
	tap_at_most((double)records("membw_process"),
		    (double)(processes + tasks_left + SPARE_RECORDS), "%s: process records", what);
	reap(pid);
}

static void *await_fault(void *faults)
{
	struct uffd_msg message;

	must(read(*(int *)faults, &message, sizeof(message)));
	shared->stalled = true;
	return NULL;
}

/* Reads into a page that never arrives. */
static void stall_in_read(void)
{
	char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register area = {
		.range = { (unsigned long)page, PAGE },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	int faults = (int)must(syscall(SYS_userfaultfd, 0)), fd;

	become_user(ORDINARY_USER);
	must(ioctl(faults, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }));
	must(ioctl(faults, UFFDIO_REGISTER, &area));
	start_thread(await_fault, &faults);
	fd = (int)must(open(stalled_path, O_RDONLY));
	if (read(fd, page, PAGE) < 0 && errno == EISDIR)
		getdents64(fd, page, PAGE);
}

static void unload(void)
{
	shared->unload_result = module_unload();
}

static void check_unload(const char *path)
{
	pid_t reader, unloader;
	bool answered;

	stalled_path = path;
	shared->stalled = false;
	shared->unload_result = 1;
	reader = spawn(stall_in_read);
	if (!eventually(shared->stalled, 5000))
		bail_out("the reader of %s did not stall", path);

	unloader = spawn(unload);
	answered = eventually(shared->unload_result <= 0, UNLOAD_SECONDS * 1000LL);
	tap_check(answered && (!shared->unload_result || shared->unload_result == -EWOULDBLOCK),
		  "a reader of %s sleeps in a page fault: rmmod ends or refuses", path);
	reap(reader);
	wait_for(unloader);
	if (!module_loaded())
		must(module_load(""));
}

int main(void)
{
	shared = shared_memory(sizeof(*shared));
	xeon_set("cache=0");
	privacy();
	interrupts();
	check_records(fork_many, 0, "children that have come and gone");
	check_records(keep_zombies, LINEAGES, "zombies with long lines of dead ancestors");

	/* A load proves that the counters count. */
	xeon_set("cache=1");
	check_unload("/proc/self/membw");
	check_unload(MACHINE_FILE);
	check_unload("/proc/membw_events");
	check_unload("/proc/self");
	check_unload(SYSFS_DIR "/read_bytes");
	check_unload("/sys/module/membw/parameters/mode");
	tap_equal(module_unload(), 0, "rmmod succeeds once those readers are killed");
	return tap_done();
}
