/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The promises, in terms of what callers can see. The protocol reports to this file
 * what it accepts, drops and fetches, and never acts on the variables here.
 */

/* A violation is reported under one of these names. */
hidden byte exactly_once, in_order, never_early, barrier_holds, stays_dropped, drop_is_asked_for;
hidden byte no_lost_wake, no_busy_loop, cap_is_exact, none_after_close, wait_is_enough;
hidden byte slots_add_up;
#define check(promise, condition) promise = (condition); assert(promise)

byte clock = 1;

/* Sets of messages. */
byte pending;		/* accepted, and neither fetched nor dropped */
byte fetched;		/* by the looper, and its callback has not ended */
byte returned;		/* pending, and its send has returned */
byte cancelled;		/* pending or fetched when something was meant to drop it */
byte awaited;		/* cancelled before a wait that has returned */
byte sent_before[OPS];	/* returned when this one's send began */

/* A due time lies between those counted from the start and the end of the send. */
byte earliest[OPS], latest[OPS];
byte barrier = NONE;
bool closed;		/* by a quit or by the handler's destruction */

#define PRECEDES(x, m) \
	(latest[x] < earliest[m] || (latest[x] == earliest[m] && HAS(sent_before[m], x)))
#define IS_OWED(x)	(HAS(returned & ~cancelled, x) && !IS_BARRIER(x))
#define MAY_BE_HELD(x)	(barrier != NONE && !IS_ASYNC(x) && !PRECEDES(x, barrier))

hidden byte p, live;

inline count_live()
{
	live = 0;
	for (p : 0 .. OPS - 1) {
		live = live + HAS(pending & ~cancelled, p)
	}
}

inline call_begins(m)
{
	earliest[m] = (IS_FRONT(m) -> 0 : clock + DELAY(m));
	sent_before[m] = returned
}

/* Also merges states that differ only in the past. */
inline forget(m)
{
	pending = pending & ~BIT(m);
	returned = returned & ~BIT(m);
	earliest[m] = 0;
	latest[m] = 0;
	sent_before[m] = 0;
	barrier = (barrier == m -> NONE : barrier);
	for (p : 0 .. OPS - 1) {
		sent_before[p] = sent_before[p] & ~BIT(m)
	}
}

/* @matches is an expression in p. */
inline cancel(matches)
{
	for (p : 0 .. OPS - 1) {
		cancelled = cancelled | (HAS(pending | fetched, p) && (matches) -> BIT(p) : 0)
	}
}

inline accepted(m)
{
	check(none_after_close, !closed);
	cancel(IS_REPLACE(m) && HAS_KEY(p));
	pending = pending | BIT(m);
	returned = returned | BIT(m);
	latest[m] = (IS_FRONT(m) -> 0 : clock + DELAY(m));
	barrier = (IS_BARRIER(m) -> m : barrier);
	count_live();
	check(cap_is_exact, live <= cap)
}

inline refused_as_full(m)
{
	count_live();
	check(cap_is_exact, live == cap);
	forget(m)
}

inline dropped(m)
{
	check(exactly_once, HAS(pending, m));
	check(drop_is_asked_for, HAS(cancelled, m));
	cancelled = cancelled & ~BIT(m);
	awaited = awaited & ~BIT(m);
	forget(m)
}

/* A message counts as fetched from when the looper looked at it: @was_cancelled is of then. */
inline fetch(m, was_cancelled)
{
	check(exactly_once, HAS(pending, m));
	check(stays_dropped, !(was_cancelled));
	check(never_early, earliest[m] <= clock);
	check(barrier_holds, barrier == NONE || IS_ASYNC(m) || !PRECEDES(barrier, m));
	for (p : 0 .. OPS - 1) {
		check(in_order, p == m || !IS_OWED(p) || !PRECEDES(p, m) ||
				(IS_ASYNC(m) && MAY_BE_HELD(p)))
	}
	forget(m);
	fetched = BIT(m)
}

inline callback_runs()
{
	check(wait_is_enough, !(fetched & awaited));
	cancelled = cancelled & ~fetched;
	fetched = 0
}

/* The looper sleeps, no command is under way, and its descriptor is not readable. */
inline nothing_can_run()
{
	for (p : 0 .. OPS - 1) {
		check(no_lost_wake, !IS_OWED(p) || latest[p] > clock || MAY_BE_HELD(p))
	}
}
