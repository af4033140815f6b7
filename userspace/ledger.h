/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ledger turns cumulative counts into intervals. Every source writes to
 * it and every view reads from it; it does no input or output of its own.
 *
 * It remembers each row, so a source need only tell it what changed, and an
 * interval costs in proportion to that.
 */
#ifndef MEMBWTOP_LEDGER_H
#define MEMBWTOP_LEDGER_H

#include "membw.h"
#include "util.h"

enum kind {
	KIND_PROCESS,
	KIND_THREAD,
	KIND_CGROUP,
	KIND_SOCKET,
	KIND_CHANNEL,
	KINDS
};

#define KINDS_TASK		(BIT(KIND_PROCESS) | BIT(KIND_THREAD))
#define KINDS_BILLED		(KINDS_TASK | BIT(KIND_CGROUP))
#define KINDS_CONTROLLER	(BIT(KIND_SOCKET) | BIT(KIND_CHANNEL))
#define KINDS_ALL		(KINDS_BILLED | KINDS_CONTROLLER)

#define COUNTS_DRAM		(BIT(MEMBW_READ) | BIT(MEMBW_WRITE))
#define COUNTS_PMEM		(BIT(MEMBW_PMEM_READ) | BIT(MEMBW_PMEM_WRITE))
#define COUNTS_ALL		(BIT(MEMBW_COUNTS) - 1)

#define UID_UNKNOWN		((__u32)-1)
#define STATE_SIZE		(2 * MEMBW_TEXT_SIZE)

extern const char *const kind_names[KINDS];
extern const char *const kind_plurals[KINDS];
/* As in the module's files: "read_bytes" and so on. */
extern const char *const count_keys[MEMBW_COUNTS];

/* Who a row is. Only the members that suit its kind are set. */
struct identity {
	__u64 id;		/* unique within its kind */
	__u64 birth;		/* tells apart the tasks that have had one PID; 0 if unknown */
	const char *name;	/* a task's name, or a socket's or channel's state */
	const char *cgroup;	/* NULL if unknown */
	union {
		__u32 pid;
		__u32 socket;
	};
	union {
		__u32 tid;
		__u32 channel;
	};
	__u32 uid;
	bool exited;
};

struct row {
	struct identity who;
	struct membw_bytes total;	/* as the source last gave it */
	__u64 sum[MEMBW_COUNTS];	/* over the intervals seen */
	__u64 timestamp_ns;		/* of @total; 0 while it keeps step with the machine */
	struct membw_bytes *rated;	/* @total when a @timestamp_ns that stands still was new */
	__u32 seen;			/* the last generation that listed it */
	__u32 change : 30;		/* 1 + its index in table.changes, or 0 */
	__u32 overdue : 1;		/* when last listed, it had yet to report its traffic */
	__u32 gone : 1;			/* to be dropped after this interval */
};

/* A row's traffic over some time. */
struct traffic {
	struct row *row;
	struct membw_bytes bytes;
	__u64 span_ns;
};

/* A row that is not simply idle in this interval. */
struct change {
	struct row *row;
	struct membw_bytes bytes;
	__u64 extra_ns;		/* its time less the interval's, which may wrap below 0 */
	__u64 unknown_ns;	/* of its time, that of the joined intervals that lack its counts */
};

struct table {
	void *rows;			/* a tsearch() tree */
	struct change *changes;
	size_t num_changes;
	bool baseline;			/* first listed just now, so it has no interval yet */
	__u64 sum_ns;			/* the time that row.sum covers */
	__u32 sum_valid;
};

/* What a source says of the whole machine. Counts are cumulative. */
struct machine {
	__u64 load_id;			/* 0 while the module is unloaded */
	__u64 timestamp_ns;
	__u64 measured_ns;
	__u64 controllers_measured_ns;
	struct membw_bytes controllers;
	struct membw_bytes tasks;
	char state[MEMBW_TEXT_SIZE];
	char mode[MEMBW_NAME_SIZE];
};

/* The machine between two readings. */
struct interval {
	__u64 time_ms;			/* its end, since the epoch */
	__u64 span_ns;			/* 0 until there are two readings */
	__u64 measured_ns;
	__u64 controllers_measured_ns;
	struct membw_bytes system;
	struct membw_bytes tasks;
	unsigned int kinds;		/* of rows that were read */
	double socket_peak;		/* bytes a second, or 0 if unknown */
	char state[STATE_SIZE];
	char mode[MEMBW_NAME_SIZE];
	char source[MEMBW_NAME_SIZE];
	char host[MEMBW_TEXT_SIZE];
};

struct ledger {
	struct machine machine;
	struct interval interval;
	struct table tables[KINDS];
	struct membw_bytes system_sum;
	__u64 part_ns;			/* of the last interval that was joined to this one */
	__u32 generation;
	__u32 resumed;			/* the generation after a recording's last break */
};

struct observation {
	struct identity who;		/* a NULL name or cgroup keeps the known one */
	struct membw_bytes bytes;
	__u64 timestamp_ns;		/* 0 for that of the machine */
	const struct row *cgroup_row;	/* another way to give a task's cgroup */
	bool newborn;			/* if not yet known, it began in this interval */
	bool stood_still;		/* its counts did not move while they were unknown */
	bool final;			/* it will not be listed again */
};

/*
 * A live source begins with the machine, then observes rows of @kinds: all of
 * them while table.baseline is set, afterwards at least those that changed.
 * After listing all of a kind it may sweep away the rest.
 */
void ledger_begin(struct ledger *ledger, const struct machine *now, unsigned int kinds);
void ledger_observe(struct ledger *ledger, enum kind kind, const struct observation *seen);
void ledger_sweep(struct ledger *ledger, enum kind kind);

/*
 * A recording holds intervals, so these take the bytes of one. Add the tasks
 * that have exited before the others, which may have inherited their PIDs.
 */
void ledger_begin_interval(struct ledger *ledger, const struct interval *interval);
/* Make @next a part of the current interval. False if they are unlike, or a break parts them. */
bool ledger_join_interval(struct ledger *ledger, const struct interval *next);
void ledger_add(struct ledger *ledger, enum kind kind, const struct observation *seen,
		__u64 span_ns);

/* Forget everything, and free it. */
void ledger_clear(struct ledger *ledger);

struct row *ledger_find(const struct ledger *ledger, enum kind kind, __u64 id);
void ledger_walk(const struct ledger *ledger, enum kind kind,
		 void (*visit)(struct row *row, void *context), void *context);
struct traffic ledger_traffic(const struct ledger *ledger, enum kind kind, struct row *row);
struct traffic ledger_accumulated(const struct ledger *ledger, enum kind kind, struct row *row);

/* @channel is MEMBW_WHOLE_SOCKET for a socket. */
struct identity controller_identity(__u32 socket, __u32 channel, const char *state);
enum kind controller_kind(__u32 channel);
/* Add a reason to "ok" or "degraded: ...", once. */
void state_add(char *state, size_t size, const char *reason);

/* @now less @before; unknown where either is, or where the count fell. */
struct membw_bytes bytes_between(const struct membw_bytes *before, const struct membw_bytes *now);
void bytes_add(__u64 *sum, const struct membw_bytes *bytes);
bool bytes_any(const struct membw_bytes *bytes);
/* The sum of the counts in @mask, or NAN if one is unknown. */
double bytes_of(const struct membw_bytes *bytes, __u32 mask);
/* What the controllers saw and no task was billed for. */
struct membw_bytes bytes_unattributed(const struct interval *interval);
/* NAN over no time. */
double per_second(double amount, __u64 span_ns);

#endif
