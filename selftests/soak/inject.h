/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a function while the kernel's fault injection fails its allocations or user copies. */
#ifndef SOAK_INJECT_H
#define SOAK_INJECT_H

#include <stdbool.h>

struct trial;

enum fault {
	/* Only the nth allocation or copy. A fallback or a retry may hide it. */
	FAULT_NTH,
	FAULT_COPIES_FROM_NTH,
	FAULT_PAGES_FROM_NTH,
	/* Every allocation; n must be 1. */
	FAULT_ALL_MEMORY,
	NR_FAULTS
};

/* Sets *@result to what @call returned. False if it needed too little to meet the fault. */
bool inject(enum fault fault, int n, int (*call)(struct trial *trial), struct trial *trial,
	    int *result);

#endif
