/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * <membw.h> - userspace ABI of /dev/membw
 *
 * The module publishes once a period, and a snapshot holds the values of
 * exactly one period. Counts are cumulative bytes, and never fall while
 * load_id stays the same. Times are nanoseconds of CLOCK_MONOTONIC.
 *
 * poll() reports EPOLLIN while a period has been published that no snapshot
 * on this descriptor has returned.
 *
 * Task and user ids, and cgroup paths, are those of the namespaces of the
 * process that opened the device; what lies outside them is left out.
 *
 * Every structure has the same layout for 32-bit and 64-bit callers. A call
 * that fails consumes and changes nothing in the module.
 */
#ifndef _UAPI_MEMBW_H
#define _UAPI_MEMBW_H

#include <linux/const.h>
#include <linux/ioctl.h>
#include <linux/types.h>

/* Sizes of strings, including the terminating NUL. */
#define MEMBW_COMM_SIZE		16
#define MEMBW_NAME_SIZE		32
#define MEMBW_TEXT_SIZE		256

/* The most events that &struct membw_info can describe. */
#define MEMBW_EVENTS_MAX	16

/* The most descriptors that may be open at once; open() then gives EBUSY. */
#define MEMBW_OPENS_MAX		64

/* The largest queue that %MEMBW_WATCH_EXITS_IOCTL accepts, in records. */
#define MEMBW_EXITS_MAX		262144

/**
 * enum membw_mode - what the core counters are spent on
 * @MEMBW_MODE_DEFAULT: the best estimate of each task's writes
 * @MEMBW_MODE_NUMA: remote reads for each task
 * @MEMBW_MODE_PMEM: PMem or CXL traffic for each task and socket
 * @MEMBW_MODE_STORES: writes are split by retired stores
 * @MEMBW_MODE_SHARED: one offcore register is left to perf
 */
enum membw_mode {
	MEMBW_MODE_DEFAULT	= 0,
	MEMBW_MODE_NUMA		= 1,
	MEMBW_MODE_PMEM		= 2,
	MEMBW_MODE_STORES	= 3,
	MEMBW_MODE_SHARED	= 4,
};

/**
 * enum membw_state - reasons why the figures are degraded; none means "ok"
 * @MEMBW_STATE_DISABLED: "disabled": enabled is 0, and nothing is counted
 * @MEMBW_STATE_COUNTERS_LOST: "counters-lost": some CPU's core counters were
 * not running, so task figures are too low
 * @MEMBW_STATE_TOTAL_PARTIAL: "total-partial": some channel could not be read,
 * so its socket's and the machine's figures are too low
 * @MEMBW_STATE_NO_CONTROLLERS: "no-controllers": no channel was found
 * @MEMBW_STATE_WRITES_FROM_CORES: "writes-from-cores": task writes come from
 * the core counters alone, unchecked by the controllers
 * @MEMBW_STATE_READS_FROM_LLC_MISSES: "reads-from-llc-misses": task reads are
 * estimated from last-level cache misses
 * @MEMBW_STATE_NT_STORES_UNSEEN: "nt-stores-unseen": no counter in use sees
 * non-temporal stores, so their writes stay unattributed
 * @MEMBW_STATE_UPDATES_UNSEEN: "updates-unseen": no counter in use sees
 * in-place updates, so their writes stay unattributed
 * @MEMBW_STATE_NO_TASK_WRITES: "no-task-writes": no store-side counter works,
 * so tasks have no write figure
 * @MEMBW_STATE_RECORDS_SHORT: "records-short": memory for a record could not
 * be had, so some bytes reached only a cgroup and the totals
 * @MEMBW_STATE_NO_PROC_HOOK: "no-proc-hook": ftrace refused the hook, so
 * there is no /proc/<pid>/membw
 *
 * A passing reason stays set for two seconds after its cause has gone.
 */
enum membw_state {
	MEMBW_STATE_DISABLED			= _BITUL(0),
	MEMBW_STATE_COUNTERS_LOST		= _BITUL(1),
	MEMBW_STATE_TOTAL_PARTIAL		= _BITUL(2),
	MEMBW_STATE_NO_CONTROLLERS		= _BITUL(3),
	MEMBW_STATE_WRITES_FROM_CORES		= _BITUL(4),
	MEMBW_STATE_READS_FROM_LLC_MISSES	= _BITUL(5),
	MEMBW_STATE_NT_STORES_UNSEEN		= _BITUL(6),
	MEMBW_STATE_UPDATES_UNSEEN		= _BITUL(7),
	MEMBW_STATE_NO_TASK_WRITES		= _BITUL(8),
	MEMBW_STATE_RECORDS_SHORT		= _BITUL(9),
	MEMBW_STATE_NO_PROC_HOOK		= _BITUL(10),
};

/**
 * enum membw_count - index into &membw_bytes.count
 * @MEMBW_READ: read from DRAM
 * @MEMBW_WRITE: written to DRAM; an estimate for tasks and cgroups
 * @MEMBW_REMOTE_READ: the part of @MEMBW_READ that crossed sockets
 * @MEMBW_PMEM_READ: read from PMem or CXL memory
 * @MEMBW_PMEM_WRITE: written to PMem; an estimate for tasks and cgroups
 * @MEMBW_REMOTE_WRITE: the part of @MEMBW_WRITE that crossed sockets; never
 * known for tasks and cgroups
 * @MEMBW_COUNTS: the number of counts
 */
enum membw_count {
	MEMBW_READ		= 0,
	MEMBW_WRITE		= 1,
	MEMBW_REMOTE_READ	= 2,
	MEMBW_PMEM_READ		= 3,
	MEMBW_PMEM_WRITE	= 4,
	MEMBW_REMOTE_WRITE	= 5,
	MEMBW_COUNTS		= 6,
};

/**
 * struct membw_bytes - cumulative bytes
 * @valid: bit n is set if @count[n] is being measured. Any other count is
 * unknown, and must not be shown as 0
 * @padding: reserved, zero
 * @count: indexed by &enum membw_count
 */
struct membw_bytes {
	__u32 valid;
	__u32 padding;
	__aligned_u64 count[MEMBW_COUNTS];
};

/**
 * struct membw_machine - the whole machine, as in /proc/membw
 * @load_id: differs for each load of the module
 * @timestamp_ns: the end of the period; differs for each period
 * @measured_ns: advances only while every CPU's core counters run
 * @controllers_measured_ns: advances only while every channel is read
 * @controllers: the sum of all sockets
 * @tasks: what was billed to tasks; equals the root cgroup
 * @mode: a value of &enum membw_mode
 * @state: flags from &enum membw_state
 * @period_ms: the length of a period
 * @padding: reserved, zero
 * @state_text: @state as /sys/kernel/membw/state shows it
 */
struct membw_machine {
	__aligned_u64 load_id;
	__aligned_u64 timestamp_ns;
	__aligned_u64 measured_ns;
	__aligned_u64 controllers_measured_ns;
	struct membw_bytes controllers;
	struct membw_bytes tasks;
	__u32 mode;
	__u32 state;
	__u32 period_ms;
	__u32 padding[5];
	char state_text[MEMBW_TEXT_SIZE];
};

/* The value of &membw_channel.channel in the row that sums a socket. */
#define MEMBW_WHOLE_SOCKET	0xffffffffU

/**
 * struct membw_channel - a memory channel, or a whole socket
 * @socket: the physical package
 * @channel: its number in the socket, or %MEMBW_WHOLE_SOCKET. A socket's row
 * comes before its channels, and can hold counts that they lack
 * @bytes: none is valid while the channel is not counted
 * @state: "ok", or why the channel is not counted, as in sysfs. For a socket:
 * "ok", or "partial" while one of its real channels is not counted
 */
struct membw_channel {
	__u32 socket;
	__u32 channel;
	struct membw_bytes bytes;
	char state[MEMBW_NAME_SIZE];
};

/**
 * struct membw_cgroup - a cgroup v2, with its descendants and exited tasks
 * @id: the cgroup's id, which is its directory's inode number
 * @parent_id: 0 for the top of the namespace. Parents come before children
 * @bytes: what tasks spent while they were in the group or below it
 * @path_offset: where its NUL-terminated, unescaped path starts in
 * &membw_snapshot.paths
 * @padding: reserved, zero
 */
struct membw_cgroup {
	__aligned_u64 id;
	__aligned_u64 parent_id;
	struct membw_bytes bytes;
	__u32 path_offset;
	__u32 padding;
};

/**
 * enum membw_task_flag - &membw_task.flags
 * @MEMBW_TASK_PROCESS: the row sums a process, its exited threads included
 * @MEMBW_TASK_EXITED: it has exited. Its counts can still grow for a moment,
 * by its last time slice and late write-backs, until its exit record
 * @MEMBW_TASK_KERNEL: it is a kernel thread
 */
enum membw_task_flag {
	MEMBW_TASK_PROCESS	= _BITUL(0),
	MEMBW_TASK_EXITED	= _BITUL(1),
	MEMBW_TASK_KERNEL	= _BITUL(2),
};

/**
 * struct membw_task - a thread or a process
 * @id: unique among all threads and processes of this load; unlike @tid it is
 * never reused, and survives exec
 * @process_id: the @id of its process; its own for a process
 * @cgroup_id: the cgroup that it is in; for a process, that of the thread
 * that last ran or moved. It may have been removed since
 * @timestamp_ns: when the counts were true. It is the snapshot's, but older
 * for a task that has not left an isolated CPU since
 * @bytes: its own traffic
 * @children_read_bytes: processes only: read by descendants that have ended
 * @children_write_bytes: the same for writes; valid as %MEMBW_WRITE in @bytes
 * @pid: the process id
 * @tid: the thread id; equals @pid for a process
 * @uid: the effective user id
 * @flags: from &enum membw_task_flag
 * @comm: its name: arbitrary bytes, NUL-terminated
 */
struct membw_task {
	__aligned_u64 id;
	__aligned_u64 process_id;
	__aligned_u64 cgroup_id;
	__aligned_u64 timestamp_ns;
	struct membw_bytes bytes;
	__aligned_u64 children_read_bytes;
	__aligned_u64 children_write_bytes;
	__u32 pid;
	__u32 tid;
	__u32 uid;
	__u32 flags;
	char comm[MEMBW_COMM_SIZE];
};

/**
 * struct membw_array - a buffer that a snapshot fills
 * @address: the buffer, or 0 (with @capacity 0) to do without these rows
 * @capacity: how many elements fit
 * @count: out: how many were stored or, with ENOSPC, how many are needed
 */
struct membw_array {
	__aligned_u64 address;
	__u32 capacity;
	__u32 count;
};

/**
 * enum membw_snapshot_flag - &membw_snapshot.flags
 * @MEMBW_SNAPSHOT_CHANGES: of cgroups, processes and threads, return only
 * those that are new, or may have changed, since the last snapshot on this
 * descriptor that asked for that kind of row. The first returns them all
 */
enum membw_snapshot_flag {
	MEMBW_SNAPSHOT_CHANGES		= _BITUL(0),
};

/**
 * enum membw_result_flag - &membw_snapshot.result
 * @MEMBW_RESULT_ALL_CGROUPS: every cgroup was returned, so any other is gone.
 * A changes-only snapshot does so after a cgroup was made or removed
 * @MEMBW_RESULT_CGROUP_V1_ONLY: this host has no cgroup v2 groups
 */
enum membw_result_flag {
	MEMBW_RESULT_ALL_CGROUPS	= _BITUL(0),
	MEMBW_RESULT_CGROUP_V1_ONLY	= _BITUL(1),
};

/**
 * struct membw_snapshot - one consistent view of everything
 * @flags: from &enum membw_snapshot_flag
 * @result: out: from &enum membw_result_flag
 * @channels: of &struct membw_channel
 * @cgroups: of &struct membw_cgroup
 * @paths: of bytes: the paths of @cgroups. Give both or neither
 * @processes: of &struct membw_task
 * @threads: of &struct membw_task
 * @exits: of &struct membw_task: the final counts of the threads and processes
 * that are gone, oldest first. They leave the queue, and are in no later
 * snapshot. Needs %MEMBW_WATCH_EXITS_IOCTL
 * @exits_lost: out: records dropped because the queue was full, since the last
 * snapshot that took @exits. Take a full snapshot to learn who is left
 * @padding: reserved, must be zero
 * @machine: out: the totals
 *
 * If any buffer is too small the call fails with ENOSPC and sets every count.
 */
struct membw_snapshot {
	__u32 flags;
	__u32 result;
	struct membw_array channels;
	struct membw_array cgroups;
	struct membw_array paths;
	struct membw_array processes;
	struct membw_array threads;
	struct membw_array exits;
	__aligned_u64 exits_lost;
	__aligned_u64 padding[4];
	struct membw_machine machine;
};

/**
 * struct membw_watch - ask for exit records on this descriptor
 * @capacity: records to keep between snapshots: 1 to %MEMBW_EXITS_MAX
 * @padding: reserved, must be zero
 *
 * A descriptor has one queue: a second call fails with EBUSY.
 */
struct membw_watch {
	__u32 capacity;
	__u32 padding[3];
};

/**
 * enum membw_event_unit - where an event is counted
 * @MEMBW_UNIT_CORE: by each CPU
 * @MEMBW_UNIT_CONTROLLER: by each memory channel or socket
 */
enum membw_event_unit {
	MEMBW_UNIT_CORE		= 0,
	MEMBW_UNIT_CONTROLLER	= 1,
};

/**
 * struct membw_event - a hardware event in use
 * @name: its name in the formulas
 * @config: the event code and unit mask, as perf's config; for a free-running
 * counter, its register offset
 * @config1: the offcore response value, or 0
 * @unit: a value of &enum membw_event_unit
 * @bytes_per_count: what one count stands for, or 0 for a mere weight
 */
struct membw_event {
	char name[MEMBW_NAME_SIZE];
	__aligned_u64 config;
	__aligned_u64 config1;
	__u32 unit;
	__u32 bytes_per_count;
};

/**
 * struct membw_info - the events and formulas in use
 * @version: the module's version
 * @cpu: the name of the CPU generation
 * @modes: bit n is set if mode n of &enum membw_mode works on this machine
 * @num_events: entries of @events in use
 * @padding: reserved, zero
 * @events: the events
 * @formulas: by &enum membw_count: how a task's count is made, or ""
 * @controller_formulas: the same for a socket's count
 */
struct membw_info {
	char version[MEMBW_NAME_SIZE];
	char cpu[MEMBW_NAME_SIZE];
	__u32 modes;
	__u32 num_events;
	__u32 padding[6];
	struct membw_event events[MEMBW_EVENTS_MAX];
	char formulas[MEMBW_COUNTS][MEMBW_TEXT_SIZE];
	char controller_formulas[MEMBW_COUNTS][MEMBW_TEXT_SIZE];
};

#define MEMBW_IOCTL_TYPE		0xBB

#define MEMBW_GET_INFO_IOCTL		_IOR(MEMBW_IOCTL_TYPE, 0x01, struct membw_info)
#define MEMBW_GET_SNAPSHOT_IOCTL	_IOWR(MEMBW_IOCTL_TYPE, 0x02, struct membw_snapshot)
#define MEMBW_WATCH_EXITS_IOCTL		_IOW(MEMBW_IOCTL_TYPE, 0x03, struct membw_watch)

/*
 * End the period now, and return once it is published. The argument must be
 * 0. Needs CAP_PERFMON, as it interrupts every busy CPU that is not isolated.
 * A period lasts at least a millisecond: a call that comes sooner waits.
 */
#define MEMBW_END_PERIOD_IOCTL		_IO(MEMBW_IOCTL_TYPE, 0x04)

#endif /* _UAPI_MEMBW_H */
