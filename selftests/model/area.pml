/* SPDX-License-Identifier: GPL-2.0 */
/* kmod/core/area.h, and what else the threads share. */
#define CLOSED		0
#define OPEN		1
#define ASLEEP		2

/*
 * The generation is kept as the set of senders whose copy of top is from an older
 * one. That is the same as a counter that never wraps, in far fewer states.
 */
byte top_mode, top_count, top_slot, top_stale, top_readers;

byte free_slots;
byte slot_msg[MAX_SLOTS], slot_when[MAX_SLOTS], slot_prev[MAX_SLOTS];
bool any_replaced, key_replaced;
byte deadline[2];

bool claim_revoked = true;
byte claim_window, claim_passed, claim_retired;
byte window[MAX_WINDOW], window_len, limit;

#define FOR_ENGINE(m)	(DELAY(m) > 0 || IS_REPLACE(m))

/* In the looper's hand. Each slot stands for a word of free[], and so for a batch. */
byte retired_slot = NONE;

/* The engine's descriptor, and lib/handler.h. */
byte readable_at = FOREVER;
bool handler_dead;
byte running = NONE;
