/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MEMBW_RECORDS_H
#define MEMBW_RECORDS_H

/*
 * The records of threads, processes and cgroups.
 *
 * Tracepoint probes make them and note what happens to their tasks. The switch
 * hook adds to a thread's raw counts. Everything else is the ledger's: written
 * under membw_lock while a period is being published, and read either under
 * that lock or by membw_read_begin().
 *
 * A record outlives its task or cgroup until the ledger has closed it.
 */
#include <linux/list.h>
#include <linux/llist.h>
#include <linux/refcount.h>
#include <linux/sched.h>
#include <linux/uidgid.h>
#include <asm/local64.h>

#include "attribution.h"
#include "plan.h"
#include "table.h"

/* Tasks have every count that comes before this one. */
#define MEMBW_TASK_COUNTS	MEMBW_REMOTE_WRITE

/**
 * enum membw_account_kind - whose raw counts an account holds
 * @MEMBW_ACCOUNT_THREAD: a thread's, in its present cgroup
 * @MEMBW_ACCOUNT_LEFT: what a thread had spent in a cgroup when it left
 * @MEMBW_ACCOUNT_STRAYS: those of a cgroup's threads that have no record
 */
enum membw_account_kind {
	MEMBW_ACCOUNT_THREAD,
	MEMBW_ACCOUNT_LEFT,
	MEMBW_ACCOUNT_STRAYS,
};

/**
 * struct membw_account - what the ledger turns raw counts into bytes with
 * @raw: cumulative counts of the events in the slots; one writer at a time
 * @seen: the part of @raw that has been billed
 * @link: in a list of the ledger's, of moves, or of retired threads; or empty
 * @group: the cgroup to bill; holds a reference
 * @changed_ns: the last period in which anything about it changed
 * @claim: its claim on DRAM writes
 * @kind: an &enum membw_account_kind
 * @active: it is in the active list
 * @staked: it is yet to be paid in this period
 * @isolated: its thread was on an isolated CPU when the period ended
 * @flags_seen: the &membw_thread.flags that the ledger has acted on
 */
struct membw_account {
	local64_t raw[MEMBW_SLOTS];
	u64 seen[MEMBW_SLOTS];
	struct list_head link;
	struct membw_group *group;
	u64 changed_ns;
	struct membw_claim claim;
	u8 kind;
	u8 active : 1;
	u8 staked : 1;
	bool isolated;
	u8 flags_seen;
};

/**
 * struct membw_group - a cgroup v2
 * @node: keyed by its struct cgroup, until rmdir
 * @parent: holds a reference; NULL for the root
 * @id: the cgroup's
 * @refs: the table's, until a grace period after rmdir; children's; accounts'
 * @changed_ns: the last period in which @bytes grew
 * @bytes: its own and all its descendants'
 * @stray_raw: the raw counts of threads without a record
 * @stray_node: in the list of groups whose @stray_raw is yet to be collected
 * @stray_queued: set while @stray_node is in use
 * @strays: the account for @stray_raw
 * @listed: in the list of all groups in the table
 * @rcu: for dropping the table's reference
 */
struct membw_group {
	struct membw_node node;
	struct membw_group *parent;
	u64 id;
	refcount_t refs;
	atomic_t stray_queued;
	u64 changed_ns;
	u64 bytes[MEMBW_TASK_COUNTS];
	atomic64_t stray_raw[MEMBW_SLOTS];
	struct llist_node stray_node;
	struct membw_account strays;
	union {
		struct list_head listed;
		struct rcu_head rcu;
	};
};

/* Who a task is, in terms that hold in any namespace. */
struct membw_identity {
	kuid_t uid;
	bool kernel;
	char comm[TASK_COMM_LEN];
};

/* Who a thread was when it exited. Kept only while the device is open. */
struct membw_exit {
	struct pid *tid;
	struct membw_identity identity;
};

/**
 * struct membw_process - a thread group
 * @refs: its thread records'; those of processes that it is heir to; @estate's; @moved's
 * @open_threads: thread records that the ledger has not closed
 * @id: unique in this load
 * @pid: holds a reference
 * @heir: its parent when it ended; holds a reference
 * @estate: in the list of ended processes whose bytes go to their heirs
 * @link: in the ledger's list of processes, or empty
 * @moved: in the list of processes whose threads are yet to follow it to a cgroup, or empty
 * @changed_ns: the last period in which anything about it changed
 * @cgroup_id: that of the thread that last ran or moved
 * @bytes: its threads'
 * @children_bytes: those of descendants that have ended
 * @bequeathed: the part of both that has gone to @heir
 * @isolated_ns: the oldest timestamp of its threads on isolated CPUs, or 0
 * @identity: its leader's at exit; guarded by membw_table_lock
 * @ended: all its threads have exited; set under membw_table_lock
 */
struct membw_process {
	refcount_t refs;
	atomic_t open_threads;
	u64 id;
	struct pid *pid;
	struct membw_process *heir;
	struct list_head estate;
	struct list_head link;
	struct list_head moved;
	u64 changed_ns;
	u64 cgroup_id;
	u64 bytes[MEMBW_TASK_COUNTS];
	u64 children_bytes[MEMBW_TASK_COUNTS];
	u64 bequeathed[MEMBW_TASK_COUNTS];
	u64 isolated_ns;
	struct membw_identity identity;
	bool ended;
};

/**
 * enum membw_queue_state - how the ledger learns that a thread has run
 * @MEMBW_UNWATCHED: it must be queued when it next runs
 * @MEMBW_QUEUED: it is in some CPU's queue
 * @MEMBW_WATCHED: the ledger looks at it every period
 */
enum membw_queue_state {
	MEMBW_UNWATCHED,
	MEMBW_QUEUED,
	MEMBW_WATCHED,
};

#define MEMBW_THREAD_EXITED	BIT(0)
/* The task is gone, and the record out of the table. */
#define MEMBW_THREAD_FREED	BIT(1)
/* An account of kind %MEMBW_ACCOUNT_LEFT may point to it. */
#define MEMBW_THREAD_MOVED	BIT(2)
/* For want of memory it is billed to another cgroup than its own. */
#define MEMBW_THREAD_MISPLACED	BIT(3)
/* For want of memory it has no &struct membw_exit, and the device wanted one. */
#define MEMBW_THREAD_NAMELESS	BIT(4)

/**
 * struct membw_thread - a thread, or its stay in a cgroup that it has left
 * @node: keyed by its task_struct
 * @next_queued: the next older record in a CPU's queue
 * @process: holds a reference
 * @queue_state: an &enum membw_queue_state
 * @flags: MEMBW_THREAD_*; written under membw_table_lock
 * @id: unique in this load
 * @account: its account
 * @bytes: its own
 * @exit: set under membw_table_lock
 * @owner: for %MEMBW_ACCOUNT_LEFT: the thread that left
 * @running_cpu: for %MEMBW_ACCOUNT_LEFT: where it was running then, or -1
 *
 * All that the switch hook touches is in the first cache line.
 */
struct membw_thread {
	struct membw_node node;
	struct membw_thread *next_queued;
	struct membw_process *process;
	u8 queue_state;
	u8 flags;
	u64 id : 48;
	struct membw_account account;
	union {
		struct {
			u64 bytes[MEMBW_TASK_COUNTS];
			struct membw_exit *exit;
		};
		struct {
			struct membw_thread *owner;
			int running_cpu;
		};
	};
};

static_assert(offsetofend(struct membw_thread, account.raw) <= 64);
static_assert(sizeof(struct membw_thread) <= 192);
static_assert(sizeof(struct membw_group) <= 256);

static __always_inline struct membw_thread *membw_thread_find(const struct task_struct *task)
{
	struct membw_node *node = membw_table_find(task);

	return node ? container_of(node, struct membw_thread, node) : NULL;
}

/* Safe to follow only within an RCU section that found the thread not yet exited. */
static inline struct task_struct *membw_thread_task(const struct membw_thread *thread)
{
	return (struct task_struct *)thread->node.key;
}

static inline struct membw_thread *membw_account_thread(struct membw_account *account)
{
	return container_of(account, struct membw_thread, account);
}

#endif
