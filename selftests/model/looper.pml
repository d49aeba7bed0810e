/* SPDX-License-Identifier: GPL-2.0 */
/* The looper's thread: lib/fetch.h, lib/fetch.c and lib/loop.c. */
mtype = { ASK, ANSWER, POLL, FETCH, FILTER, MARK, CLAIM, CALLBACK };

mtype stage = ASK;

inline free_retired_slot()
{
	if
	:: retired_slot != NONE ->
		slot_prev[retired_slot] = 0;
		free_slots = free_slots | BIT(retired_slot)
	:: else
	fi;
	retired_slot = NONE
}

inline drop_copy()
{
	copy = 0;
	copy_slot = 0;
	was_cancelled = false
}

inline give_up_grant()
{
	drop_copy();
	for (i : 0 .. MAX_SLOTS - 1) {
		found[i] = 0
	}
	nr_found = 0;
	scanned = 0;
	taken = 0;
	my_limit = 0;
	stepped_over = false;
	running = NONE;
	stage = ASK
}

#define AFTER_FILTER	(has_waits -> MARK : CLAIM)

inline look_at(m)
{
	copy = m;
	was_cancelled = HAS(cancelled, copy);
	stage = (any_replaced -> FILTER : AFTER_FILTER)
}

inline scan()
{
	if
	:: !my_limit || top_count <= scanned || top_count - scanned > slots -> give_up_grant()
	:: else ->
		nr_found = top_count - scanned;
		scanned = top_count;
		found[0] = top_slot;
		for (i : 1 .. nr_found - 1) {
			found[i] = slot_prev[found[i - 1]]
		}
	fi
}

inline pass()
{
	nr_found--;
	at = found[nr_found];
	found[nr_found] = 0;
	id = slot_msg[at];
	if
	:: FOR_ENGINE(id) ->
		due = (DELAY(id) -> slot_when[at] : 0);
		my_limit = (mistake == LIMIT_NOT_LOWERED -> my_limit : MIN(my_limit, due));
		stepped_over = mistake != RETIRE_AFTER_STEP
	:: !FOR_ENGINE(id) && slot_when[at] >= my_limit -> give_up_grant()
	:: else -> copy_slot = at; look_at(id)
	fi
}

inline run_callback()
{
	callback_runs();
	running = NONE;
	stage = (armed -> POLL : (my_grant -> FETCH : ASK));
	armed = false
}

/* The callback needs a step of its own only if somebody may wait for it. */
inline start_callback()
{
	if
	:: has_waits -> stage = CALLBACK
	:: else -> run_callback()
	fi
}

inline ask(what)
{
	free_retired_slot();
	armed = what == NEXT;
	begin_command(LOOPER, what, NONE);
	stage = ANSWER
}

proctype looper()
{
	bool armed, my_grant, stepped_over, was_cancelled;
	byte taken, my_limit, scanned, found[MAX_SLOTS], nr_found, copy, copy_slot;

end:	do
	:: d_step { stage == ASK && caller == NONE && !finished -> ask(NEXT) }
	:: d_step { stage == ASK && caller == NONE && !finished -> ask(NEXT_AWAKE) }
	:: d_step { stage == ASK && caller == NONE && MAY_SKIP_ABSORB ->
		ask(NEXT_AWAKE);
		phase = REVOKE_EARLY
	}
	:: d_step { stage == ANSWER && caller != LOOPER ->
		my_grant = running != NONE && !armed && !claim_revoked;
		my_limit = (my_grant -> limit : 0);
		limit = 0;
		if
		:: running != NONE -> start_callback()
		:: else -> armed = false; stage = (finished -> ASK : POLL)
		fi
	}
	:: d_step { stage == POLL && readable_at <= clock -> stage = ASK }
	:: d_step { stage == FETCH ->
		if
		:: taken < window_len -> look_at(window[taken])
		:: taken == window_len && nr_found -> pass()
		:: else -> scan()
		fi
	}
	:: d_step { stage == FILTER ->
		if
		:: key_replaced && HAS_KEY(copy) -> give_up_grant()
		:: else -> stage = AFTER_FILTER
		fi
	}
	:: d_step { stage == MARK -> running = copy; stage = CLAIM }
	:: d_step { stage == CLAIM && claim_revoked -> give_up_grant() }
	:: d_step { stage == CLAIM && !claim_revoked ->
		if
		:: taken < window_len -> taken++; claim_window = taken
		:: taken == window_len && stepped_over -> claim_passed = scanned - nr_found
		:: else ->
			claim_passed = scanned - nr_found;
			claim_retired++;
			free_retired_slot();
			retired_slot = copy_slot
		fi;
		fetch(copy, was_cancelled);
		drop_copy();
		start_callback()
	}
	:: d_step { stage == CALLBACK -> run_callback() }
	od
}
