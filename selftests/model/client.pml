/* SPDX-License-Identifier: GPL-2.0 */
/* A thread that sends and makes commands: lib/send.c, and the waits of lib/busy.c. */
mtype = { START, LOAD_TOP, DECIDE, SET_KEY, SET_ANY, TAKE_SLOT, PUSH, GIVE_BACK, COMMAND,
	       WAKE, LOOK, WAIT };

byte slots_in_hand;

inline load_top()
{
	seen_mode = top_mode;
	seen_count = top_count;
	seen_slot = top_slot;
	top_readers = top_readers | BIT(me);
	top_stale = top_stale & ~BIT(me);
	call = DECIDE
}

inline leave_inbox(then)
{
	seen_mode = 0;
	seen_count = 0;
	seen_slot = 0;
	stamp = 0;
	top_readers = top_readers & ~BIT(me);
	top_stale = top_stale & ~BIT(me);
	call = then
}

inline fill_slot()
{
	slots_in_hand++;
	slot_msg[slot] = m;
	slot_when[slot] = stamp;
	call = PUSH
}

inline let_go_of_slot()
{
	slot = NONE;
	slots_in_hand--
}

#define MUST_WAKE	(seen_mode == ASLEEP && stamp < deadline[IS_ASYNC(m)])
#define WRITE_OR_TAKE	(slot == NONE -> TAKE_SLOT : PUSH)

proctype client(byte me)
{
	mtype call = START;
	byte m = first_op[me];
	byte stamp, slot = NONE, seen_mode, seen_count, seen_slot;
	byte to_await, seen_running;

end:	do
	:: d_step { call == START && caller != me && m < first_op[me + 1] ->
		if
		:: IS_ENTRY(m) && handler_dead -> m++
		:: IS_ENTRY(m) && !handler_dead ->
			call_begins(m);
			stamp = (MAY_PUSH(m) -> earliest[m] : 0);
			call = (MAY_PUSH(m) -> LOAD_TOP : COMMAND)
		:: op[m] == 'x' -> handler_dead = true; call = COMMAND
		:: op[m] == 'w' ->
			to_await = cancelled;
			call = (mistake == WAIT_WITHOUT_REVOKE -> LOOK : COMMAND)
		:: else -> call = COMMAND
		fi
	}
	:: d_step { call == LOAD_TOP -> load_top() }
	:: d_step { call == DECIDE ->
		if
		:: seen_mode == CLOSED || (MUST_WAKE && mistake != PUSH_THEN_WAKE) ||
		   (handler_dead && mistake != PUSH_FOR_DEAD) ->
			leave_inbox((slot == NONE -> COMMAND : GIVE_BACK))
		:: else ->
			call = (IS_REPLACE(m) && seen_mode == OPEN && mistake != NO_FILTER ->
				SET_KEY : WRITE_OR_TAKE)
		fi
	}
	:: d_step { call == SET_KEY -> key_replaced = true; call = SET_ANY }
	:: d_step { call == SET_ANY -> any_replaced = true; call = WRITE_OR_TAKE }
	:: d_step { call == TAKE_SLOT ->
		for (i : 0 .. slots - 1) {
			j = (seen_slot + slots - i) % slots;
			slot = (HAS(free_slots, j) -> j : slot)
		}
		if
		:: slot == NONE -> leave_inbox(COMMAND)
		:: else -> free_slots = free_slots & ~BIT(slot); fill_slot()
		fi
	}
	/* Only the looper's own thread does this. Letting any sender do it covers that. */
	:: d_step { call == TAKE_SLOT && retired_slot != NONE ->
		slot = retired_slot;
		retired_slot = NONE;
		fill_slot()
	}
	:: d_step { call == PUSH ->
		slot_prev[slot] = seen_slot;
		if
		:: !HAS(top_stale, me) && top_mode == seen_mode && top_count == seen_count &&
		   top_slot == seen_slot ->
			top_count++;
			top_slot = slot;
			let_go_of_slot();
			accepted(m);
			if
			:: mistake == PUSH_THEN_WAKE && MUST_WAKE ->
				top_mode = OPEN;
				returned = returned & ~BIT(m);
				leave_inbox(WAKE)
			:: else -> leave_inbox(START); m++
			fi
		:: else -> load_top()
		fi
	}
	:: d_step { call == GIVE_BACK ->
		free_slots = free_slots | BIT(slot);
		let_go_of_slot();
		call = COMMAND
	}
	:: d_step { call == COMMAND && caller == NONE ->
		begin_command(me, (op[m] == 'w' -> QUERY : op[m]), m);
		call = (op[m] == 'w' || op[m] == 'x' -> LOOK : START);
		m = m + (call == START)
	}
	:: d_step { call == WAKE && caller == NONE ->
		begin_command(me, QUERY, NONE);
		call = START;
		m++
	}
	:: d_step { call == LOOK && caller != me ->
		to_await = (op[m] == 'x' -> cancelled : to_await);
		seen_running = running;
		call = WAIT
	}
	:: d_step { call == WAIT && (seen_running == NONE || running != seen_running) ->
		awaited = awaited | (to_await & cancelled);
		to_await = 0;
		seen_running = 0;
		call = START;
		m++
	}
	od
}
