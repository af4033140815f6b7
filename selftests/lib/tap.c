// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tap.h"

static struct tally {
	_Atomic int checks;
	_Atomic int failures;
} *tally;

static void __attribute__((constructor)) tap_init(void)
{
	tally = shared_memory(sizeof(*tally));
	/* A child must not inherit, and print again, what its parent has buffered. */
	setlinebuf(stdout);
}

static __printf(3, 0) bool report(bool passed, const char *figures, const char *fmt, va_list args)
{
	char description[512];

	vsnprintf(description, sizeof(description), fmt, args);
	tally->failures += !passed;
	printf("%s %d %s%s\n", passed ? "ok" : "not ok", ++tally->checks, description, figures);
	return passed;
}

bool tap_check(bool passed, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(passed, "", fmt, args);
	va_end(args);
	return passed;
}

bool tap_equal(long long got, long long want, const char *fmt, ...)
{
	char figures[64] = "";
	va_list args;

	if (got != want)
		snprintf(figures, sizeof(figures), ": got %lld, want %lld", got, want);
	va_start(args, fmt);
	report(got == want, figures, fmt, args);
	va_end(args);
	return got == want;
}

bool tap_text(const char *got, const char *want, const char *fmt, ...)
{
	bool passed = got && !strcmp(got, want);
	char figures[512] = "";
	va_list args;

	if (!passed)
		snprintf(figures, sizeof(figures), ": got '%s', want '%s'", got ?: "(none)", want);
	va_start(args, fmt);
	report(passed, figures, fmt, args);
	va_end(args);
	return passed;
}

bool tap_near(double got, double want, double percent, const char *fmt, ...)
{
	bool passed = want > 0 && fabs(got - want) <= want * percent / 100;
	char figures[128];
	va_list args;

	snprintf(figures, sizeof(figures), ": %.0f against %.0f (%+.2f%%, %g%% allowed)",
		 got, want, 100 * (got - want) / want, percent);
	va_start(args, fmt);
	report(passed, figures, fmt, args);
	va_end(args);
	return passed;
}

bool tap_at_most(double got, double limit, const char *fmt, ...)
{
	bool passed = got >= 0 && got <= limit;
	char figures[128];
	va_list args;

	snprintf(figures, sizeof(figures), ": %.2f, at most %.2f", got, limit);
	va_start(args, fmt);
	report(passed, figures, fmt, args);
	va_end(args);
	return passed;
}

void tap_note(const char *fmt, ...)
{
	char note[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(note, sizeof(note), fmt, args);
	va_end(args);
	printf("# %s\n", note);
}

void tap_in_child(void (*fn)(void))
{
	int status = wait_for(spawn(fn));

	if (status)
		tap_check(false, "a child ended with wait status %#x", status);
}

int tap_done(void)
{
	printf("1..%d\n", tally->checks);
	return tally->failures > 0;
}
