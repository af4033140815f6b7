/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_PEER_HOOK_H
#define BPF_PEER_HOOK_H

/* CPU c's event e is entry c * EVENTS + e of the map "events". */
#define EVENTS	3

#endif
