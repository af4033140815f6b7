// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <libkmod.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "loader.h"
#include "sources/source.h"

static const char *hardware_fault(void)
{
	char cpuinfo[256] = "";

	read_text(cpuinfo, sizeof(cpuinfo), "/proc/cpuinfo");
	if (!strstr(cpuinfo, "GenuineIntel"))
		return "unsupported CPU: the membw module needs an Intel Xeon. On AMD EPYC and "
		       "POWER9, --by socket and --by channel work without it";
	if (access("/sys/bus/event_source/devices/cpu", F_OK) == 0)
		return NULL;
	if (access("/sys/bus/event_source/devices/cpu_core", F_OK) == 0)
		return "unsupported CPU: the membw module needs a Xeon, not a hybrid client CPU";
	return "no PMU: the kernel found no performance counters. In a virtual machine, have the "
	       "hypervisor expose them (QEMU: -cpu host,pmu=on), or run membwtop on the host";
}

static const char *not_installed(void)
{
	static char text[256];
	struct utsname kernel;

	uname(&kernel);
	snprintf(text, sizeof(text),
		 "the membw module is not installed for this kernel (%s). Install the kernel's "
		 "headers, run 'dkms autoinstall', then 'membwtop --load'", kernel.release);
	return text;
}

static bool is_locked_down(void)
{
	char text[64];

	return read_text(text, sizeof(text), "/sys/kernel/security/lockdown") &&
	       !strstr(text, "[none]");
}

static const char *load_failure(int error)
{
	static char text[128];

	if (error == EPERM && !geteuid() && is_locked_down())
		error = EKEYREJECTED;
	switch (error) {
	case ENOENT:
	case ENOEXEC:
		return not_installed();
	case EKEYREJECTED:
	case ENOKEY:
	case EBADMSG:
		return "signature rejected: this kernel loads only modules signed by a key that it "
		       "trusts. Enrol the DKMS key with 'mokutil --import /var/lib/dkms/mok.pub', "
		       "and reboot";
	case EPERM:
	case EACCES:
		return "not permitted: loading a module takes root (CAP_SYS_MODULE), and "
		       "kernel.modules_disabled=0. Run 'sudo membwtop --load'";
	case ENODEV:
		return hardware_fault() ?:
		       "unsupported CPU: the module found no counter that it can use; "
		       "'dmesg | grep membw' says why. Try --source perf";
	default:
		snprintf(text, sizeof(text), "%s; 'dmesg | grep membw' says why", strerror(error));
		return text;
	}
}

/* Find the module and, if @insert, load it as modprobe would. Returns 0 or an errno. */
static int probe(bool insert)
{
	struct kmod_ctx *context = allocated(kmod_new(NULL, NULL));
	struct kmod_module *module = NULL;
	int error;

	kmod_set_log_fn(context, NULL, NULL);
	error = kmod_module_new_from_name(context, "membw", &module);
	if (!error && !kmod_module_get_path(module))
		error = -ENOENT;
	if (!error && insert)
		error = kmod_module_probe_insert_module(module, 0, NULL, NULL, NULL, NULL);
	kmod_module_unref(module);
	kmod_unref(context);
	return abs(error);
}

void module_load(void)
{
	int error = module_is_loaded() ? 0 : probe(true);
	const char *fault = error == ENOENT ? hardware_fault() : NULL;

	/* Name the obstacle that comes first. */
	if (error == ENOENT && geteuid())
		error = EPERM;
	if (error)
		die(EXIT_FAILURE, "cannot load the module: %s", fault ?: load_failure(error));
}

const char *module_absence(void)
{
	const char *fault = hardware_fault();

	if (fault)
		return fault;
	if (probe(false))
		return not_installed();
	return "the membw module is not loaded. As root, run 'membwtop --load' or 'modprobe membw'";
}

const char *perf_absence(int error)
{
	static char text[256];
	char level[16] = "unknown";

	if (error == ENOENT)
		return "perf offers no memory-controller PMU (uncore_imc, amd_umc or nest_mba). "
		       "Outside a virtual machine, try 'modprobe intel_uncore' or "
		       "'modprobe amd_uncore'";
	read_text(level, sizeof(level), "/proc/sys/kernel/perf_event_paranoid");
	if (error == EACCES || error == EPERM)
		snprintf(text, sizeof(text),
			 "not permitted to read the memory controllers through perf: that takes "
			 "root, CAP_PERFMON, or kernel.perf_event_paranoid of 0 or less (it is %s)",
			 level);
	else
		snprintf(text, sizeof(text), "cannot open perf's memory-controller events: %s",
			 strerror(error));
	return text;
}
