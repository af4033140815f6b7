// SPDX-License-Identifier: GPL-2.0-or-later
/* Nothing here trusts its input, prints, or exits. Unknown keys are ignored. */
#include <ctype.h>
#include <json.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "formats/format.h"
#include "recording.h"
#include "text.h"

/* Keeps nanoseconds within 64 bits, and dates before the year 2500. */
#define SECONDS_MAX	16e9
#define BYTES_MAX	((1ULL << 63) - 1)
#define PEAK_MAX	1e18

struct parser {
	struct ledger *ledger;
	char *error;	/* the first one */
	bool join, apart;
};

static __printf(2, 3) void reject(struct parser *parser, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!*parser->error)
		vsnprintf(parser->error, RECORDING_ERROR_SIZE, format, args);
	va_end(args);
}

static json_object *need(struct parser *parser, json_object *object, const char *key)
{
	json_object *value = json_object_object_get(object, key);

	if (!value)
		reject(parser, "\"%s\" is missing", key);
	return value;
}

/* NULL for a null or absent member, or after rejecting one of another type. */
static json_object *member(struct parser *parser, json_object *object, const char *key,
			   json_type type)
{
	json_object *value = json_object_object_get(object, key);

	if (!value || json_object_is_type(value, type) ||
	    (type == json_type_double && json_object_is_type(value, json_type_int)))
		return value;
	reject(parser, "\"%s\" is not %s", key,
	       type == json_type_double ? "a number" : type == json_type_string ? "text" :
	       type == json_type_array ? "a list" : type == json_type_object ? "an object" :
	       "true or false");
	return NULL;
}

static double get_real(struct parser *parser, json_object *object, const char *key, double most)
{
	double value = json_object_get_double(member(parser, object, key, json_type_double));

	if (value >= 0 && value <= most)
		return value;
	reject(parser, "\"%s\" is out of range", key);
	return 0;
}

static __u64 get_ns(struct parser *parser, json_object *object, const char *key, __u64 otherwise)
{
	if (!json_object_object_get(object, key))
		return otherwise;
	return (__u64)round(get_real(parser, object, key, SECONDS_MAX) * GIGA);
}

static __u64 get_integer(struct parser *parser, json_object *object, const char *key, __u64 most)
{
	double value = get_real(parser, object, key, (double)most);

	/* jq writes large whole numbers with an exponent. */
	if (value != floor(value))
		reject(parser, "\"%s\" is not a whole number", key);
	return value ? json_object_get_uint64(json_object_object_get(object, key)) : 0;
}

static const char *get_text(struct parser *parser, json_object *object, const char *key)
{
	return json_object_get_string(member(parser, object, key, json_type_string));
}

static void copy_text(struct parser *parser, json_object *object, const char *key, char *text,
		      size_t size)
{
	text_clean(text, size, get_text(parser, object, key) ?: "", TEXT_ESCAPED);
}

static struct membw_bytes get_counts(struct parser *parser, json_object *object)
{
	struct membw_bytes bytes = {};

	for (int i = 0; i < MEMBW_COUNTS; i++) {
		if (!json_object_object_get(object, count_keys[i]))
			continue;
		bytes.count[i] = get_integer(parser, object, count_keys[i], BYTES_MAX);
		bytes.valid |= BIT(i);
	}
	return bytes;
}

static __u32 need_id(struct parser *parser, json_object *object, const char *key)
{
	return need(parser, object, key) ? get_integer(parser, object, key, UINT32_MAX) : 0;
}

/* FNV-1a */
static __u64 hash_path(const char *path)
{
	__u64 hash = 0xcbf29ce484222325;

	while (*path)
		hash = (hash ^ (unsigned char)*path++) * 0x100000001b3;
	return hash;
}

static struct identity get_identity(struct parser *parser, json_object *row, enum kind kind)
{
	struct identity who = { .uid = UID_UNKNOWN };

	if (BIT(kind) & KINDS_CONTROLLER)
		return controller_identity(need_id(parser, row, "socket"),
					   kind == KIND_CHANNEL ? need_id(parser, row, "channel") :
								  MEMBW_WHOLE_SOCKET,
					   get_text(parser, row, "status"));
	who.cgroup = get_text(parser, row, "cgroup");
	if (kind == KIND_CGROUP) {
		if (who.cgroup && *who.cgroup == '/')
			who.id = hash_path(who.cgroup);
		else
			reject(parser, "\"cgroup\" is not a path from /");
		return who;
	}
	who.pid = need_id(parser, row, "pid");
	who.tid = kind == KIND_THREAD ? need_id(parser, row, "tid") : who.pid;
	who.birth = get_integer(parser, row, "birth", BYTES_MAX);
	who.name = get_text(parser, row, "comm");
	if (json_object_object_get(row, "uid"))
		who.uid = need_id(parser, row, "uid");
	return who;
}

static bool get_flag(struct parser *parser, json_object *object, const char *key)
{
	return json_object_get_boolean(member(parser, object, key, json_type_boolean));
}

static void add_row(struct parser *parser, json_object *row, enum kind kind, bool exited)
{
	__u64 span_ns = get_ns(parser, row, "interval_s", parser->ledger->part_ns);
	struct observation seen = { get_identity(parser, row, kind), get_counts(parser, row) };

	seen.who.exited = exited;
	seen.final = exited && !get_flag(parser, row, "settling");
	/* Only a PID can pass to another row within one interval. */
	if (!(BIT(kind) & KINDS_TASK)) {
		const struct row *known = ledger_find(parser->ledger, kind, seen.who.id);

		if (known && known->seen == parser->ledger->generation)
			reject(parser, "a %s is listed twice", kind_names[kind]);
	}
	if (!*parser->error)
		ledger_add(parser->ledger, kind, &seen, span_ns);
}

/* Those of @rows that have @exited, or the others. */
static void add_rows(struct parser *parser, json_object *rows, enum kind kind, bool exited)
{
	for (size_t i = 0; rows && i < json_object_array_length(rows); i++) {
		json_object *row = json_object_array_get_idx(rows, i);

		if (exited == (BIT(kind) & KINDS_TASK && get_flag(parser, row, "exited")))
			add_row(parser, row, kind, exited);
	}
}

/* The rows of the kind that "by" names are under "rows"; others under their own name. */
static unsigned int find_rows(struct parser *parser, json_object *root, json_object **rows)
{
	const char *by = get_text(parser, root, "by") ?: "";
	unsigned int kinds = 0;
	bool named = false;

	for (int kind = 0; kind < KINDS; kind++) {
		bool main = !strcmp(by, kind_names[kind]);

		rows[kind] = member(parser, root, main ? "rows" : kind_plurals[kind],
				    json_type_array);
		kinds |= rows[kind] ? BIT(kind) : 0;
		named |= main;
	}
	if (!named)
		reject(parser, "\"by\" does not name a kind of row");
	need(parser, root, "rows");
	return kinds;
}

static struct interval get_interval(struct parser *parser, json_object *root)
{
	struct interval interval = {};

	need(parser, root, "time");
	need(parser, root, "state");
	need(parser, root, "system");
	need(parser, root, "interval_s");
	interval.time_ms = (__u64)round(get_real(parser, root, "time", SECONDS_MAX) * 1000);
	interval.span_ns = get_ns(parser, root, "interval_s", 0);
	if (!interval.span_ns)
		reject(parser, "\"interval_s\" is zero");
	interval.measured_ns = get_ns(parser, root, "measured_s", interval.span_ns);
	interval.controllers_measured_ns = get_ns(parser, root, "controllers_measured_s",
						  interval.span_ns);
	interval.socket_peak = get_real(parser, root, "socket_peak_bytes_per_s", PEAK_MAX);
	interval.system = get_counts(parser, member(parser, root, "system", json_type_object));
	interval.tasks = get_counts(parser, member(parser, root, "tasks", json_type_object));
	copy_text(parser, root, "state", interval.state, sizeof(interval.state));
	copy_text(parser, root, "mode", interval.mode, sizeof(interval.mode));
	copy_text(parser, root, "source", interval.source, sizeof(interval.source));
	copy_text(parser, root, "host", interval.host, sizeof(interval.host));
	return interval;
}

static void enter(struct parser *parser, json_object *root)
{
	struct interval interval;
	json_object *rows[KINDS];
	__u64 version;

	if (!json_object_object_get(root, "version"))
		reject(parser, "not a membwtop recording: it has no \"version\"");
	version = get_integer(parser, root, "version", UINT32_MAX);
	if (version != JSON_VERSION)
		reject(parser, "version %llu is unknown; this membwtop reads version %d", version,
		       JSON_VERSION);
	interval = get_interval(parser, root);
	interval.kinds = find_rows(parser, root, rows);
	if (*parser->error)
		return;

	if (parser->join)
		parser->apart = !ledger_join_interval(parser->ledger, &interval);
	else
		ledger_begin_interval(parser->ledger, &interval);
	for (int kind = 0; kind < KINDS && !parser->apart; kind++) {
		add_rows(parser, rows[kind], kind, true);
		add_rows(parser, rows[kind], kind, false);
	}
}

enum line_result recording_parse(struct ledger *ledger, const char *line, size_t length, bool join,
				 char error[static RECORDING_ERROR_SIZE])
{
	struct parser parser = { ledger, error, join };
	enum json_tokener_error status;
	json_tokener *tokener;
	json_object *root;

	*error = '\0';
	/* After a crash, a file can end in blocks of zeros. */
	while (length && (!line[length - 1] || isspace((unsigned char)line[length - 1])))
		length--;
	for (; length && isspace((unsigned char)*line); length--)
		line++;
	if (length && *line != '{') {
		reject(&parser, "not a membwtop recording: the line is not a JSON object");
		return LINE_BAD;
	}
	tokener = allocated(json_tokener_new());
	root = json_tokener_parse_ex(tokener, line, (int)length);
	status = json_tokener_get_error(tokener);
	if (status == json_tokener_continue)
		reject(&parser, "it is cut short; each interval must be on one line");
	else if (status != json_tokener_success)
		reject(&parser, "not a membwtop recording: %s", json_tokener_error_desc(status));
	else if (json_tokener_get_parse_end(tokener) < length)
		reject(&parser, "text follows the object; each interval must be on its own line");
	else
		enter(&parser, root);
	json_object_put(root);
	json_tokener_free(tokener);

	if (status == json_tokener_continue)
		return LINE_CUT;
	if (parser.apart)
		return LINE_APART;
	return *error ? LINE_BAD : LINE_TAKEN;
}
