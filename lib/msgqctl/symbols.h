/* SPDX-License-Identifier: MIT */
/* Names for the addresses in a process. msgqctl only ever needs those of one. */
#ifndef MSGQCTL_SYMBOLS_H
#define MSGQCTL_SYMBOLS_H

#include "msgqctl.h"

/* The strings are escaped already, and NULL where unknown. */
struct symbol {
	uint64_t address;
	bool is_call;
	const char *function;
	const char *module;
	uint64_t offset; /* the address in the module's file, as addr2line wants it */
	const char *file;
	int line;
	const char *name; /* the function, else "module+0xoffset", else the address */
};

/* Notes what the process has mapped. Files are read when first needed. */
void symbols_open(pid_t pid);

/* The results are never freed. */
const struct symbol *symbol_at(uint64_t address);
const struct symbol *symbol_calling(uint64_t return_address);

/* As in "draw (view.c:12)". */
const char *symbol_with_source(const struct symbol *symbol);

#endif
