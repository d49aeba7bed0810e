// SPDX-License-Identifier: MIT
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "procfs.h"
#include "symbols.h"
#include "text.h"

/* From the C++ ABI, whose header is not for C. */
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static pid_t process;
static Dwfl *dwfl;
static void *known;

/* The process chose the path, and opening a device or a FIFO could act or block. */
static int open_regular(const char *path)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	struct stat file;

	if (handle < 0)
		return -1;
	if (!fstat(handle, &file) && S_ISREG(file.st_mode))
		fd = open(text("/proc/self/fd/%d", handle), O_RDONLY | O_CLOEXEC);
	close(handle);
	return fd;
}

/*
 * libdw's own finder would take a container's paths for ours, and stops the process
 * with ptrace to read the vDSO.
 */
static int find_elf(Dwfl_Module *module, void **context, const char *path, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	const char *exe = text("/proc/%d/exe", process);
	int fd;

	if (path[0] != '/')
		return -1;
	/* The link still works after an upgrade has replaced the file. */
	fd = open_regular(procfs_links_to(exe, path) ? exe :
						       text("/proc/%d/root%s", process, path));
	/* The process has exited, or is in a chroot. */
	if (fd < 0)
		fd = open_regular(path);
	if (fd >= 0)
		*file_name = strdup(path);
	return fd;
}

void symbols_open(pid_t pid)
{
	static const Dwfl_Callbacks callbacks = {
		.find_elf = find_elf,
		.find_debuginfo = dwfl_standard_find_debuginfo,
	};

	/* Or libdw would ask those servers for what it cannot find here. */
	unsetenv("DEBUGINFOD_URLS");
	process = pid;
	dwfl = allocated(dwfl_begin(&callbacks));
	/* If this fails, addresses stay numbers. */
	dwfl_linux_proc_report(dwfl, pid);
	dwfl_report_end(dwfl, NULL, NULL);
}

static const char *kept(const char *string)
{
	return allocated(strdup(string));
}

static const char *function_at(Dwfl_Module *module, Dwarf_Addr address)
{
	GElf_Off offset;
	GElf_Sym entry;
	const char *name = dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL);
	char *demangled;

	/* In a stripped file, the nearest symbol can be any distance away. */
	if (!name || (offset && offset >= entry.st_size))
		return NULL;
	demangled = strncmp(name, "_Z", 2) ? NULL : __cxa_demangle(name, NULL, NULL, NULL);
	name = kept(escaped(demangled ?: name));
	free(demangled);
	return name;
}

static void resolve(struct symbol *symbol)
{
	/* A return address may belong to the next line, or to the next function. */
	Dwarf_Addr address = symbol->address - symbol->is_call, bias;
	Dwfl_Module *module = dwfl_addrmodule(dwfl, address);
	const char *path = NULL, *file;
	Dwarf_Addr start, end;

	if (module)
		path = dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL);
	if (!path || address >= end) {
		symbol->name = kept(text("0x%" PRIx64, symbol->address));
		return;
	}
	symbol->module = kept(escaped(path));
	symbol->offset = address - (dwfl_module_getelf(module, &bias) ? bias : start);
	symbol->function = function_at(module, address);
	symbol->name =
		symbol->function ?:
			kept(text("%s+0x%" PRIx64, basename(symbol->module), symbol->offset));

	file = dwfl_lineinfo(dwfl_module_getsrc(module, address), NULL, &symbol->line, NULL, NULL,
			     NULL);
	if (file)
		symbol->file = kept(escaped(file));
}

static int by_address(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	return COMPARE(a->address, b->address) ?: COMPARE(a->is_call, b->is_call);
}

static const struct symbol *look_up(uint64_t address, bool is_call)
{
	const struct symbol key = { .address = address, .is_call = is_call };
	struct symbol *const *found = tfind(&key, &known, by_address);
	struct symbol *symbol;

	if (found)
		return *found;
	symbol = allocated(malloc(sizeof(*symbol)));
	*symbol = key;
	resolve(symbol);
	allocated(tsearch(symbol, &known, by_address));
	return symbol;
}

const struct symbol *symbol_at(uint64_t address)
{
	return look_up(address, false);
}

const struct symbol *symbol_calling(uint64_t return_address)
{
	return look_up(return_address, true);
}

const char *symbol_with_source(const struct symbol *symbol)
{
	if (!symbol->file)
		return symbol->name;
	return text("%s (%s:%d)", symbol->name, basename(symbol->file), symbol->line);
}
