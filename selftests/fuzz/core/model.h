/* SPDX-License-Identifier: GPL-2.0 */
/* What <linux/msgqueue.h> promises of a queue on the manual clock, as one sorted array. */
#ifndef FUZZ_MODEL_H
#define FUZZ_MODEL_H

#include "core/command.h"

#define MODEL_MAX_PENDING 2048
#define MODEL_TARGETS 256

struct model_victim {
	u64 ticket;
	struct msgqueue_msg msg;
};

struct model {
	/* Only the fields that check_status() compares are kept. */
	struct msgqueue_status status;
	s64 last_token;
	u32 nr_victims;
	bool idle_owed;
	bool idle_wanted;
	bool has_target[MODEL_TARGETS];

	struct msgqueue_entry entries[MODEL_MAX_PENDING];
	struct model_victim victims[3 * MODEL_MAX_PENDING];
};

void model_init(struct model *model, const struct msgqueue_setup *setup);
/* Follows a command that the engine has run, and aborts if @result or a reply is wrong. */
void model_command(struct model *model, unsigned int cmd, const union msgq_command_arg *arg,
		   int result);
/* The engine refused a command for lack of memory. */
void model_out_of_memory(struct model *model, unsigned int cmd);
/* @msg, whose when is a delay, went into the inbox. */
void model_pushed(struct model *model, const struct msgqueue_msg *msg);
void model_claimed(struct model *model, const struct msgqueue_msg *msg);
bool model_is_readable(const struct model *model);
bool model_has_target(const struct model *model, u32 id);
/* Whether a replacement by @msg would drop a message that has a release. */
bool model_replaces_release(const struct model *model, const struct msgqueue_msg *msg);

#endif
