# SPDX-License-Identifier: GPL-2.0-only
obj-m := membw.o

membw-y := $(addprefix module/, \
	main.o xeon.o plan.o proof.o counter.o cpus.o switch.o probes.o \
	table.o pool.o task.o process.o group.o group_walk.o move.o scan.o retired.o \
	attribution.o billing.o ledger.o period.o control.o worker.o \
	text.o info.o proc.o proc_task.o proc_cgroups.o proc_hook.o sysfs.o \
	device.o snapshot.o row.o exits.o)
membw-y += $(addprefix module/imc/, \
	imc.o boxes.o box.o slot.o socket.o generations.o \
	msr.o pci.o mmio.o free_running.o discovery.o)

include $(src)/module/compat/Kbuild.include
ccflags-y += -DMEMBW_VERSION='"$(shell cat $(src)/VERSION)"'

# A call to ftrace at the hook's entry would be one more instruction in every switch.
CFLAGS_REMOVE_module/switch.o := $(CC_FLAGS_FTRACE)
