# SPDX-License-Identifier: GPL-2.0-only
# The least that QEMU 7.2 links with; its PCI expander bridge needs the CXL code.
CONFIG_Q35=y
CONFIG_PXB=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_PCIE_PORT=y
CONFIG_CXL=y
CONFIG_ACPI_CXL=y
CONFIG_CXL_MEM_DEVICE=y
