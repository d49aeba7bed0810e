/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The protocol of the mapped area, for Spin. Documentation/architecture.rst says
 * what it checks and what it leaves out.
 */
#include "scenario.pml"
#include "promises.pml"
#include "area.pml"
#include "engine.pml"
#include "client.pml"
#include "looper.pml"

/*
 * This looks at every state in which the looper sleeps, wherever the senders are.
 * It therefore covers a sender that is frozen for good at any step outside a command.
 */
inline check_sleep()
{
	check(no_lost_wake, !quitting);
	nothing_can_run();
	j = top_count + slots_in_hand;
	for (i : 0 .. slots - 1) {
		j = j + HAS(free_slots, i)
	}
	check(slots_add_up, j == granted)
}

init {
	atomic {
		read_scenario();
		withheld = BIT(slots) - 1;
		restock();
		unlock();
		run engine();
		run looper();
		run client(0);
		run client(1);
		run client(2);
		caller = LOOPER
	}
end:	do
	:: d_step { clock <= ticks -> clock++ }
	:: d_step { stage == POLL && caller == NONE && readable_at > clock -> check_sleep() }
	od
}
