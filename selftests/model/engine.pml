/* SPDX-License-Identifier: GPL-2.0 */
/*
 * kmod/core/{command,inbox,next}.c. This process runs each command for the thread
 * that holds the lock. A step makes at most one decisive access to the area.
 */
mtype = { UNLOCKED, WIPE_ANY, WIPE_KEY, REVOKE, SWAP, READ_CLOCK, CLOSE_AND_ACT, WIPE_LATE,
		RESTOCK, REVOKE_AGAIN, CLOSE, REOPEN, REVOKE_EARLY, SKIP_ABSORB };

#define LOOPER		THREADS
#define NEXT		'N'
#define NEXT_AWAKE	'S'
#define PEEK		'k'
#define QUERY		'?'

mtype phase = UNLOCKED;
byte caller = NONE, command, argument, command_clock;

/* struct msgq_queue. The entries are kept in queue order. */
byte entry[OPS], entry_when[OPS], entries;
byte queue_now = 1;
bool waiting = true, quitting, target_gone, finished;

/* struct msgq_inbox, and what an absorb holds between two steps. */
byte mode, withheld, granted;
bool claimable, can_open;
byte passed, retired, old_count, old_slot;

hidden byte i, j, at, id, due, chain[MAX_SLOTS], chain_len, candidate, held_from, event, victim;

#define IS_NEXT		(command == NEXT || command == NEXT_AWAKE)
#define ADDS		(argument != NONE && IS_ENTRY(argument))
#define QUITS		(command == 'q' || command == 's')
#define ROOM		(entries < cap -> cap - entries : 0)
#define GOAL		MIN(ROOM, slots)
#define IS_FREE(n)	(n < held_from || IS_ASYNC(entry[n]))
#define DUE(n)		(n < entries -> entry_when[n] : FOREVER)

inline insert(m, when)
{
	at = entries;
	do
	:: at > 0 && (entry_when[at - 1] > when || when == 0) ->
		entry[at] = entry[at - 1];
		entry_when[at] = entry_when[at - 1];
		at--
	:: else -> break
	od;
	entry[at] = m;
	entry_when[at] = when;
	entries++
}

inline unlink(m)
{
	at = 0;
	for (j : 0 .. entries - 1) {
		if
		:: entry[j] != m -> entry[at] = entry[j]; entry_when[at] = entry_when[j]; at++
		:: else
		fi
	}
	check(exactly_once, at + 1 == entries);
	entries = at;
	entry[at] = 0;
	entry_when[at] = 0
}

/* @matches is an expression in the position i and its message, victim. */
inline drop(matches)
{
	i = 0;
	do
	:: i < entries ->
		victim = entry[i];
		if
		:: matches -> dropped(victim); unlink(victim)
		:: else -> i++
		fi
	:: else -> break
	od
}

inline add(m, when)
{
	drop(IS_REPLACE(m) && HAS_KEY(victim));
	insert(m, when)
}

/* Moves candidate on to a message that no barrier holds, or to the end. */
inline skip_held()
{
	do
	:: candidate < entries && !IS_FREE(candidate) -> candidate++
	:: else -> break
	od
}

inline find_candidate()
{
	held_from = NONE;
	for (i : 0 .. entries - 1) {
		held_from = (IS_BARRIER(entry[i]) -> i : held_from)
	}
	candidate = 0;
	skip_held();
	event = (quitting || DUE(candidate) <= queue_now -> 0 : DUE(candidate))
}

inline revoke()
{
	if
	:: claimable ->
		for (i : 0 .. claim_window - 1) {
			unlink(window[i])
		}
		passed = claim_passed;
		retired = claim_retired;
		claimable = false;
		claim_revoked = true;
		claim_window = 0;
		claim_passed = 0;
		claim_retired = 0
	:: else
	fi
}

inline store_top(new_mode)
{
	mode = new_mode;
	top_mode = mode;
	top_count = 0;
	top_slot = 0;
	top_stale = (mistake == NO_GENERATION -> 0 : top_readers)
}

inline swap(new_mode)
{
	if
	:: mode != CLOSED -> old_count = top_count; old_slot = top_slot; store_top(new_mode)
	:: else
	fi
}

inline absorb_chain()
{
	check(exactly_once, retired <= old_count);
	for (chain_len : 0 .. old_count - retired - 1) {
		check(slots_add_up, !HAS(withheld, old_slot));
		withheld = withheld | BIT(old_slot);
		granted--;
		chain[chain_len] = old_slot;
		old_slot = slot_prev[old_slot];
		slot_prev[chain[chain_len]] = 0
	}
	do
	:: chain_len > 0 ->
		chain_len--;
		id = slot_msg[chain[chain_len]];
		due = MAX(slot_when[chain[chain_len]], queue_now);
		if
		:: retired < passed && !FOR_ENGINE(id)
		:: else ->
			check(exactly_once, HAS(pending, id));
			queue_now = (DELAY(id) || mistake == STAMPS_LEAVE_NOW -> queue_now : due);
			add(id, due)
		fi;
		retired++
	:: else -> break
	od;
	passed = 0;
	retired = 0;
	old_count = 0;
	old_slot = 0
}

inline restock()
{
	for (i : 0 .. slots - 1) {
		chain[i] = granted > GOAL && HAS(free_slots, i)
	}
	for (i : 0 .. slots - 1) {
		free_slots = free_slots & ~(chain[i] << i);
		withheld = withheld | (chain[i] << i);
		granted = granted - chain[i]
	}
	for (i : 0 .. slots - 1) {
		if
		:: granted < GOAL && HAS(withheld, i) ->
			withheld = withheld & ~BIT(i);
			free_slots = free_slots | BIT(i);
			granted++
		:: else
		fi
	}
	can_open = granted <= GOAL || mistake == OPEN_BEYOND_CAP
}

inline enqueue(m)
{
	victim = NONE;
	for (i : 0 .. entries - 1) {
		victim = (IS_REPLACE(m) && HAS_KEY(entry[i]) -> entry[i] : victim)
	}
	if
	:: quitting || (target_gone && mistake != ENQUEUE_FOR_DEAD) -> forget(m)
	:: else ->
		if
		:: ROOM == 0 && victim == NONE -> refused_as_full(m)
		:: else ->
			accepted(m);
			due = (IS_FRONT(m) -> 0 : queue_now + DELAY(m));
			add(m, due)
		fi
	fi
}

inline grant()
{
	find_candidate();
	window_len = 0;
	do
	:: window_len < window_size && DUE(candidate) <= queue_now ->
		window[window_len] = entry[candidate];
		window_len++;
		candidate++;
		skip_held()
	:: else -> break
	od;
	limit = (DUE(candidate) > queue_now -> DUE(candidate) : 0);
	limit = (held_from == NONE || mistake == LIMIT_IGNORES_BARRIER -> limit : 0);
	claimable = true;
	claim_revoked = false
}

inline next()
{
	find_candidate();
	waiting = true;
	if
	:: DUE(candidate) <= queue_now ->
		running = entry[candidate];
		fetch(running, HAS(cancelled, running));
		unlink(running);
		if
		:: command == NEXT_AWAKE -> waiting = false; grant()
		:: else
		fi
	:: DUE(candidate) > queue_now && quitting ->
		cancel(IS_BARRIER(p) || MAY_BE_HELD(p));
		drop(true);
		check(exactly_once, !pending);
		finished = true
	:: else -> check(no_busy_loop, event > command_clock)
	fi
}

inline quit()
{
	if
	:: !quitting && command == 's' ->
		/* It may drop what was not due as it began, and must drop what is not due now. */
		for (i : 0 .. entries - 1) {
			cancel(p == entry[i] && entry_when[i] > queue_now && DELAY(p) &&
			       latest[p] > command_clock)
		}
		cancel(earliest[p] > clock);
		drop(entry_when[i] > queue_now)
	:: !quitting && command == 'q' -> cancel(true); drop(true)
	:: else
	fi;
	quitting = true;
	closed = true
}

inline unlock()
{
	find_candidate();
	readable_at = (waiting -> event : readable_at);
	if
	:: can_open && mode == CLOSED ->
		if
		:: waiting && event ->
			deadline[0] = (held_from != NONE -> 0 : event);
			deadline[1] = (mistake == ONE_DEADLINE -> deadline[0] : event)
		:: else
		fi;
		phase = REOPEN
	:: else -> phase = UNLOCKED; caller = NONE
	fi;
	can_open = false
}

/* msgq_command_end(), once can_open is known. */
inline close_or_unlock()
{
	find_candidate();
	if
	:: mode != CLOSED && (!can_open || (waiting && event)) ->
		phase = (claimable -> REVOKE_AGAIN : CLOSE)
	:: else -> unlock()
	fi
}

inline end_command()
{
	if
	:: !quitting && granted != GOAL -> phase = RESTOCK
	:: else -> can_open = !quitting; close_or_unlock()
	fi
}

inline act()
{
	if
	:: ADDS -> enqueue(argument)
	:: IS_NEXT -> next()
	:: QUITS -> quit()
	:: command == PEEK -> waiting = true
	:: command == 'm' -> cancel(HAS_KEY(p)); drop(HAS_KEY(victim))
	:: command == 'u' -> cancel(IS_BARRIER(p)); drop(IS_BARRIER(victim))
	:: command == 'x' -> cancel(true); drop(true); target_gone = true; closed = true
	:: command == QUERY
	fi;
	check(stays_dropped, !(cancelled & pending) || mistake == CLOCK_AFTER_SWAP);
	if
	:: IS_NEXT && mistake == WIPE_AFTER_SWAP -> phase = WIPE_LATE
	:: else -> end_command()
	fi;
	command = 0;
	argument = NONE;
	command_clock = 0
}

#define WIPES \
	((IS_NEXT && mistake != WIPE_AFTER_SWAP) || (command == PEEK && mistake == PEEK_WIPES))
#define FIRST_PHASE	(claimable -> REVOKE : SWAP)
#define MUST_CLOSE \
	(mode != CLOSED && ((QUITS && mistake != QUIT_WITHOUT_CLOSING) || (ADDS && ROOM <= granted)))

/* msgq_inbox_skip_absorb(). Any due entry may stand for a record of the backlog. */
#define MAY_SKIP_ABSORB	(claimable && barrier == NONE && DUE(window_len) <= queue_now)

/* The caller has seen that nobody holds the lock. */
inline begin_command(thread, what, message)
{
	caller = thread;
	command = what;
	argument = message;
	command_clock = clock;
	phase = (WIPES && any_replaced -> WIPE_ANY : FIRST_PHASE)
}

proctype engine()
{
end:	do
	:: d_step { phase == WIPE_ANY -> any_replaced = false; phase = WIPE_KEY }
	:: d_step { phase == WIPE_KEY -> key_replaced = false; phase = FIRST_PHASE }
	:: d_step { phase == REVOKE ->
		if
		:: mistake == SWAP_BEFORE_REVOKE -> swap((mode == OPEN -> OPEN : CLOSED))
		:: else -> revoke()
		fi;
		phase = SWAP
	}
	:: d_step { phase == SWAP ->
		if
		:: claimable -> revoke()	/* only by the mistake above */
		:: else -> swap((mode == OPEN -> OPEN : CLOSED))
		fi;
		absorb_chain();
		queue_now = MAX(queue_now, command_clock);
		if
		:: MUST_CLOSE -> phase = CLOSE_AND_ACT
		:: IS_NEXT && mistake == CLOCK_AFTER_SWAP -> phase = READ_CLOCK
		:: else -> act()
		fi
	}
	:: d_step { phase == REVOKE_EARLY ->
		revoke();
		check(exactly_once, !passed);
		phase = SKIP_ABSORB
	}
	:: d_step { phase == SKIP_ABSORB ->
		if
		:: any_replaced && mistake != SKIP_REPLACEMENT -> phase = WIPE_ANY
		:: else ->
			queue_now = (mistake == SKIP_MOVES_TIME -> command_clock : queue_now);
			act()
		fi
	}
	:: d_step { phase == CLOSE_AND_ACT || phase == READ_CLOCK ->
		if
		:: phase == CLOSE_AND_ACT -> swap(CLOSED); absorb_chain()
		:: else -> queue_now = clock
		fi;
		act()
	}
	:: d_step { phase == WIPE_LATE -> any_replaced = false; key_replaced = false; end_command() }
	:: d_step { phase == RESTOCK -> restock(); close_or_unlock() }
	:: d_step { phase == REVOKE_AGAIN -> revoke(); phase = CLOSE }
	:: d_step { phase == CLOSE ->
		if
		:: can_open && mistake == SLEEP_WITHOUT_CLOSING -> mode = CLOSED
		:: else -> swap(CLOSED); absorb_chain()
		fi;
		if
		:: can_open -> restock()
		:: else
		fi;
		unlock()
	}
	:: d_step { phase == REOPEN ->
		store_top((waiting && readable_at -> ASLEEP : OPEN));
		phase = UNLOCKED;
		caller = NONE
	}
	od
}
