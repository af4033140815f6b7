// SPDX-License-Identifier: GPL-2.0-only
/*
 * However a task comes and goes, its bytes are billed once.
 *
 * machine: --kernel {6.1,6.12}
 */
#include <dirent.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/device.h"
#include "lib/truth.h"
#include "workloads/kernels.h"

#define KSM	"/sys/kernel/mm/ksm/"

/* The id of a task that a child has started. */
static _Atomic pid_t *other;

static struct traffic children_traffic(pid_t pid)
{
	const char *text = file_read(format("/proc/%d/membw", pid));

	return (struct traffic){
		.read = text_value(text, "children_read_bytes"),
		.write = text_value(text, "children_write_bytes"),
	};
}

static struct traffic true_descendants(pid_t pid)
{
	return traffic_since(true_traffic(XEON_PROCESS, pid), true_traffic(XEON_TREE, pid));
}

static void work(void)
{
	make_traffic("sparse", 16);
}

static void *work_in_thread(void *unused)
{
	work();
	return NULL;
}

static void *work_and_stay(void *unused)
{
	make_traffic("sparse", 32);
	*other = gettid();
	pause();
	return NULL;
}

static void run_threads(void)
{
	*other = 0;
	for (int i = 0; i < 3; i++)
		pthread_join(start_thread(work_in_thread, NULL), NULL);
	start_thread(work_and_stay, NULL);
	work();
	eventually(*other, 10000);
}

static void threads(void)
{
	pid_t pid = spawn_and_hold(run_threads);

	settle();
	check_traffic(process_traffic(pid), true_traffic(XEON_PROCESS, pid),
		      "a process, with its exited threads");
	check_traffic(thread_traffic(pid, pid), true_traffic(XEON_THREAD, pid), "its leader alone");
	check_traffic(thread_traffic(pid, *other), true_traffic(XEON_THREAD, *other),
		      "its other thread alone");
	tap_check(traffic_equal(process_traffic(*other), process_traffic(pid)),
		  "/proc/<tid>/membw is the whole process, as io is");
	tap_equal(children_traffic(pid).read, 0, "threads are not children");
	reap(pid);
}

static void run_grandchild(void)
{
	work();
	wait_for(spawn(work));
}

static void work_as_orphan(void)
{
	sleep_ms(500);
	work();
}

static void abandon_child(void)
{
	spawn(work_as_orphan);
}

static void run_family(void)
{
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	work();
	spawn(run_grandchild);
	spawn(abandon_child);
	while (wait(NULL) > 0)
		;
	*other = spawn_and_hold(work);
}

static void descendants(void)
{
	pid_t pid = spawn_and_hold(run_family);

	settle();
	check_traffic(process_traffic(pid), true_traffic(XEON_PROCESS, pid),
		      "a parent, without its children");
	check_traffic(children_traffic(pid),
		      traffic_since(true_traffic(XEON_PROCESS, *other), true_descendants(pid)),
		      "its ended children, grandchild and orphan, but not its living child");
	reap(pid);
}

static int parents_pipe[2];

/* It runs as soon as its parent's files are closed, before the kernel gives it a new parent. */
static void work_and_end_with_parent(void)
{
	char byte;

	close(parents_pipe[1]);
	make_traffic("read", 16);
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	hold();
	_exit((int)read(parents_pipe[0], &byte, 1));
}

static void end_before_child(void)
{
	must(pipe(parents_pipe));
	kill(spawn_and_hold(work_and_end_with_parent), SIGCONT);
	settle();
	/* A late payment for a write would have the ledger look at this process again. */
	model_set("cache=0");
	sleep_ms(1500);
	freeze_period();
}

static void run_pipeline(void)
{
	pin_to_cpu(0);
	must(prctl(PR_SET_CHILD_SUBREAPER, 1));
	spawn(end_before_child);
	while (wait(NULL) > 0)
		;
}

static void child_that_ends_with_its_parent(void)
{
	pid_t pid = spawn_and_hold(run_pipeline);

	/* Both are freed within one period. */
	sleep_ms(500);
	thaw_period();
	sleep_ms(1000);
	model_set("cache=1");
	tap_near((double)children_traffic(pid).read, (double)true_descendants(pid).read, 2,
		 "a grandchild that ends while its parent does: reads");
	reap(pid);
}

static struct workload inherited;

static void work_a_millisecond(void)
{
	workload_run(&inherited, 4 * STEP_BYTES);
}

static void run_brief_children(void)
{
	workload_init(&inherited, "read", 1, LOCAL_NODE);
	for (int i = 0; i < 200; i++) {
		wait_for(spawn(work_a_millisecond));
		inherited.position = (inherited.position + 4 * STEP_BYTES / 8) % inherited.size;
	}
}

static void brief_children(void)
{
	pid_t pid = spawn_and_hold(run_brief_children);

	settle();
	tap_near((double)children_traffic(pid).read, (double)true_descendants(pid).read, 2,
		 "200 children of a millisecond each: reads");
	reap(pid);
}

static void map_many_pages(void)
{
	must(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
	if (mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) == MAP_FAILED)
		bail_out("cannot map memory: %m");
}

/* The model sees nothing of this process but its death. */
static void last_slice(void)
{
	const struct membw_task *record;
	int device = device_open();
	struct view view = {};
	pid_t pid;

	device_watch_exits(device, 1024);
	model_set("cache=0");
	pid = spawn_and_hold(map_many_pages);
	model_set("cache=1");
	xeon_flush();
	reap(pid);
	settle();
	settle();
	device_snapshot(device, VIEW_EXITS, &view);
	record = view_exit(&view, pid, MEMBW_TASK_PROCESS);
	tap_near(record ? (double)record->bytes.count[MEMBW_READ] : -1,
		 (double)true_traffic(XEON_PROCESS, pid).read, 2, "the reads of exiting");
	view_free(&view);
	close(device);
}

static void *work_and_exec(void *unused)
{
	hold();
	make_traffic("sparse", 32);
	execl("/proc/self/exe", "lifetimes", "after-exec", NULL);
	bail_out("cannot exec: %m");
}

static void exec_from_thread(void)
{
	work();
	pthread_join(start_thread(work_and_exec, NULL), NULL);
}

static void non_leader_exec(void)
{
	pid_t pid = spawn_and_hold(exec_from_thread);
	struct traffic old_leader, whole;

	settle();
	old_leader = true_traffic(XEON_THREAD, pid);
	resume(pid);
	settle();
	whole = true_traffic(XEON_PROCESS, pid);
	check_traffic(process_traffic(pid), whole, "a process after exec from a thread");
	check_traffic(thread_traffic(pid, pid), traffic_since(old_leader, whole),
		      "that thread, under the leader's id");
	tap_equal(children_traffic(pid).read, 0, "the old leader is not a child");
	reap(pid);
}

/* Has the ring's polling thread fill a buffer from /dev/zero. */
static void run_io_uring(void)
{
	struct io_uring_params params = { .flags = IORING_SETUP_SQPOLL, .sq_thread_idle = 1 };
	int ring = (int)must(syscall(SYS_io_uring_setup, 1, &params));
	int prot = PROT_READ | PROT_WRITE;
	char *queues = mmap(NULL, 4 * KIB, prot, MAP_SHARED, ring, IORING_OFF_SQ_RING);
	struct io_uring_sqe *entry = mmap(NULL, 4 * KIB, prot, MAP_SHARED, ring, IORING_OFF_SQES);
	struct workload buffer;

	if (queues == MAP_FAILED || entry == MAP_FAILED)
		bail_out("cannot map the ring: %m");
	workload_init(&buffer, "write", 1, LOCAL_NODE);
	*entry = (struct io_uring_sqe){
		.opcode = IORING_OP_READ,
		.fd = (int)must(open("/dev/zero", O_RDONLY)),
		.addr = (uintptr_t)buffer.words,
		.len = buffer.size * sizeof(*buffer.words),
	};
	__atomic_store_n((unsigned int *)(queues + params.sq_off.tail), 1, __ATOMIC_RELEASE);
	must(syscall(SYS_io_uring_enter, ring, 1, 1,
		     IORING_ENTER_SQ_WAKEUP | IORING_ENTER_GETEVENTS, NULL, 0));
}

static pid_t busiest_other_thread(pid_t pid)
{
	DIR *tasks = opendir(format("/proc/%d/task", pid));
	const struct dirent *entry;
	long long most = 0;
	pid_t busiest = 0;

	while (tasks && (entry = readdir(tasks))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid && tid != pid && true_traffic(XEON_THREAD, tid).write > most) {
			most = true_traffic(XEON_THREAD, tid).write;
			busiest = tid;
		}
	}
	if (most < MIB)
		bail_out("no io_uring thread did the work");
	closedir(tasks);
	return busiest;
}

static void io_uring_thread(void)
{
	pid_t pid = spawn_and_hold(run_io_uring), tid;

	settle();
	tid = busiest_other_thread(pid);
	check_traffic(thread_traffic(pid, tid), true_traffic(XEON_THREAD, tid),
		      "an io_uring thread");
	check_traffic(process_traffic(pid), true_traffic(XEON_PROCESS, pid), "its process");
	reap(pid);
}

/* ksmd reads every page that it is offered. */
static void kernel_thread(void)
{
	pid_t ksmd = (pid_t)must(process_named("ksmd"));
	long long scans = must(file_number(KSM "full_scans"));
	struct traffic billed, truth;
	struct workload offered;

	workload_init(&offered, "chase", 1, LOCAL_NODE);
	settle();
	billed = process_traffic(ksmd);
	truth = true_traffic(XEON_PROCESS, ksmd);
	must(madvise(offered.words, offered.size * sizeof(*offered.words), MADV_MERGEABLE));
	must(file_write(KSM "run", "1"));
	eventually(file_number(KSM "full_scans") > scans + 1, 30000);
	must(file_write(KSM "run", "0"));
	settle();
	truth = traffic_since(truth, true_traffic(XEON_PROCESS, ksmd));
	tap_check(truth.read > 4 * MIB, "ksmd has read its pages");
	tap_near((double)traffic_since(billed, process_traffic(ksmd)).read, (double)truth.read, 2,
		 "a kernel thread: reads");
}

int main(int argc, char **argv)
{
	if (argc > 1) {
		work();
		hold();
	}

	other = shared_memory(sizeof(*other));
	threads();
	descendants();
	child_that_ends_with_its_parent();
	brief_children();
	last_slice();
	non_leader_exec();
	io_uring_thread();
	kernel_thread();
	return tap_done();
}
