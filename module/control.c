// SPDX-License-Identifier: GPL-2.0-only
/* The settings, and starting and stopping the hardware to match them. */
#include <linux/moduleparam.h>
#include <linux/string.h>
#include <linux/suspend.h>
#include <linux/sysfs.h>

#include "control.h"
#include "cpus.h"
#include "imc/imc.h"
#include "ledger.h"
#include "period.h"
#include "sysfs.h"
#include "worker.h"

#define PERIOD_MS_MIN	10
#define PERIOD_MS_MAX	10000

/* All guarded by membw_lock. Parameters can be written before init and after exit. */
static bool enabled = true;
static enum membw_mode mode = MEMBW_MODE_DEFAULT;
static unsigned int period_ms = 200;
static bool live, suspended, counting, useless;

/* Flushes the CPUs, and tells how well their counters have done. */
static enum membw_coverage flush(void)
{
	membw_period_await_minimum();
	if (!counting)
		return MEMBW_PAUSED;
	return membw_cpus_flush() ? MEMBW_COVERED : MEMBW_LOST;
}

/* Bills all that was counted by the present plan, which may then change. */
static void stop_counting(void)
{
	enum membw_coverage coverage = flush();

	membw_cpus_stop();
	counting = false;
	membw_period_publish(coverage);
	membw_ledger_drop_claims();
}

static int start_counting(void)
{
	u32 wanted = BIT(MEMBW_READ) | BIT(MEMBW_WRITE) |
		     BIT(MEMBW_REMOTE_READ) | BIT(MEMBW_REMOTE_WRITE);
	int err = 0;

	if (membw_plan.mode == MEMBW_MODE_PMEM)
		wanted |= BIT(MEMBW_PMEM_READ) | BIT(MEMBW_PMEM_WRITE);

	counting = enabled && !suspended;
	membw_imc_choose(wanted, counting);
	if (counting && !useless)
		err = membw_cpus_start(&membw_plan);
	membw_period_set_state(MEMBW_STATE_DISABLED, !counting);

	membw_period_await_minimum();
	membw_period_publish(err ? MEMBW_LOST : MEMBW_PAUSED);
	return err;
}

/* Other users held the counters at load, and have let go: what works is known only now. */
static void prove_events_late(void)
{
	int err;

	stop_counting();
	err = membw_plan_prove_events();
	/* With no counters started, every period says that they are lost. */
	useless = err && err != -ENOMEM;
	if (membw_plan_make(&membw_plan, mode)) {
		pr_warn("mode %s does not work here after all\n", membw_mode_names[mode]);
		mode = MEMBW_MODE_DEFAULT;
		membw_plan_make(&membw_plan, mode);
	}
	start_counting();
}

void membw_control_end_period(void)
{
	static unsigned long next_proof = INITIAL_JIFFIES;
	enum membw_coverage coverage = flush();

	membw_period_publish(coverage);
	if (coverage == MEMBW_COVERED && membw_plan_is_unproven() &&
	    time_after_eq(jiffies, next_proof)) {
		next_proof = jiffies + 60 * HZ;
		prove_events_late();
	}
}

u64 membw_control_period_due_ns(void)
{
	lockdep_assert_held(&membw_lock);
	return membw_machine.timestamp_ns + (u64)period_ms * NSEC_PER_MSEC;
}

static int set_enabled(const char *word)
{
	bool value;

	/* kstrtobool() looks at one letter, and would take "10" or "never". */
	if (!strcmp(word, "1") || !strcasecmp(word, "y") || !strcasecmp(word, "on"))
		value = true;
	else if (!strcmp(word, "0") || !strcasecmp(word, "n") || !strcasecmp(word, "off"))
		value = false;
	else
		return -EINVAL;

	if (value == enabled)
		return 0;
	WRITE_ONCE(enabled, value);
	if (!live)
		return 0;
	stop_counting();
	return start_counting();
}

static int set_mode(const char *word)
{
	struct membw_plan plan;
	enum membw_mode value;

	for (value = 0; strcasecmp(word, membw_mode_names[value]);)
		if (++value == MEMBW_MODES)
			return -EINVAL;

	if (!live || value == mode) {
		WRITE_ONCE(mode, value);
		return 0;
	}
	if (membw_plan_make(&plan, value))
		return -EOPNOTSUPP;
	stop_counting();
	WRITE_ONCE(mode, value);
	membw_plan = plan;
	return start_counting();
}

static int set_period_ms(const char *word)
{
	unsigned int value;
	int err = kstrtouint(word, 10, &value);

	if (err)
		return err;
	if (value < PERIOD_MS_MIN || value > PERIOD_MS_MAX)
		return -ERANGE;

	WRITE_ONCE(period_ms, value);
	WRITE_ONCE(membw_machine.period_ms, value);
	if (live)
		membw_worker_kick();
	return 0;
}

/* A bad value changes nothing. White space around it, and its case, do not matter. */
int membw_control_store(enum membw_setting setting, const char *text)
{
	static int (* const setters[])(const char *word) = {
		[MEMBW_SETTING_ENABLED]		= set_enabled,
		[MEMBW_SETTING_MODE]		= set_mode,
		[MEMBW_SETTING_PERIOD_MS]	= set_period_ms,
	};
	char word[64];
	int err;

	if (strscpy(word, text, sizeof(word)) < 0)
		return -EINVAL;
	err = mutex_lock_killable(&membw_lock);
	if (err)
		return err;
	err = setters[setting](strim(word));
	mutex_unlock(&membw_lock);
	membw_sysfs_flush();
	return err;
}

int membw_control_show(enum membw_setting setting, char *page)
{
	switch (setting) {
	case MEMBW_SETTING_ENABLED:
		return sysfs_emit(page, "%d\n", READ_ONCE(enabled));
	case MEMBW_SETTING_MODE:
		return sysfs_emit(page, "%s\n", membw_mode_names[READ_ONCE(mode)]);
	default:
		return sysfs_emit(page, "%u\n", READ_ONCE(period_ms));
	}
}

static int parameter_set(const char *text, const struct kernel_param *parameter)
{
	return membw_control_store((unsigned long)parameter->arg, text);
}

static int parameter_get(char *page, const struct kernel_param *parameter)
{
	return membw_control_show((unsigned long)parameter->arg, page);
}

static const struct kernel_param_ops setting_ops = { .set = parameter_set, .get = parameter_get };

module_param_cb(enabled, &setting_ops, (void *)MEMBW_SETTING_ENABLED, 0644);
MODULE_PARM_DESC(enabled, "0 hands every counter back and keeps the totals (default: 1)");
module_param_cb(mode, &setting_ops, (void *)MEMBW_SETTING_MODE, 0644);
MODULE_PARM_DESC(mode, "default, numa, pmem, stores or shared");
module_param_cb(period_ms, &setting_ops, (void *)MEMBW_SETTING_PERIOD_MS, 0644);
MODULE_PARM_DESC(period_ms, "Milliseconds between updates, 10 to 10000 (default: 200)");

/* Sleep loses every counter, and perf does not restore the boot CPU's. */
static int power_event(struct notifier_block *block, unsigned long event, void *unused)
{
	bool sleeping = event == PM_SUSPEND_PREPARE || event == PM_HIBERNATION_PREPARE ||
			event == PM_RESTORE_PREPARE;

	mutex_lock(&membw_lock);
	if (live && sleeping != suspended) {
		stop_counting();
		suspended = sleeping;
		start_counting();
	}
	mutex_unlock(&membw_lock);
	return NOTIFY_OK;
}

static struct notifier_block power_notifier = { .notifier_call = power_event };

static void shut_down(void)
{
	live = false;
	membw_cpus_stop();
	membw_imc_choose(0, false);
}

static int __init start_up(void)
{
	int err;

	if (membw_plan_make(&membw_plan, mode)) {
		pr_err("mode %s needs an event that this machine lacks\n", membw_mode_names[mode]);
		return -EOPNOTSUPP;
	}
	membw_period_init();
	membw_machine.period_ms = period_ms;
	live = true;
	err = start_counting();
	if (err) {
		pr_err("cannot follow CPU hotplug: error %d\n", err);
		shut_down();
	}
	return err;
}

int __init membw_control_init(void)
{
	int err = register_pm_notifier(&power_notifier);

	if (err)
		return err;
	mutex_lock(&membw_lock);
	err = start_up();
	mutex_unlock(&membw_lock);
	if (err)
		unregister_pm_notifier(&power_notifier);
	return err;
}

void membw_control_exit(void)
{
	unregister_pm_notifier(&power_notifier);
	mutex_lock(&membw_lock);
	shut_down();
	mutex_unlock(&membw_lock);
}
