// SPDX-License-Identifier: MIT
#include "observe.h"
#include "handler.h"
#include "opts.h"

#define DRAINED_WITHIN MSGQ_MS(10)

static const struct msgq_event *event_of(struct msgq_hook_pass *pass)
{
	return &container_of(pass, struct msgq_observation, pass)->event;
}

static bool call_begin(struct msgq_hook_pass *pass, struct msgq_hook *hook)
{
	if (hook->observer.begin)
		hook->observer.begin(hook->observer.context, event_of(pass));
	return true;
}

static bool call_end(struct msgq_hook_pass *pass, struct msgq_hook *hook)
{
	if (hook->observer.end)
		hook->observer.end(hook->observer.context, event_of(pass));
	return true;
}

static void report(const struct msgq_hook *hook, const struct msgq_event *event, enum msgq_slow why)
{
	if (hook->observer.slow && !msgq_handler_is_dead(hook->handler))
		hook->observer.slow(hook->observer.context, event, why);
}

static void check_delivery(struct msgq_hook *hook, const struct msgq_event *event)
{
	s64 lateness = event->start - event->when;

	if (hook->backlog_reported ? lateness > DRAINED_WITHIN :
				     lateness < hook->observer.slow_delivery)
		return;
	hook->backlog_reported = !hook->backlog_reported;
	report(hook, event, hook->backlog_reported ? MSGQ_SLOW_DELIVERY : MSGQ_SLOW_DRAINED);
}

static bool call_slow(struct msgq_hook_pass *pass, struct msgq_hook *hook)
{
	const struct msgq_event *event = event_of(pass);
	s64 slow_dispatch = hook->observer.slow_dispatch;

	if (hook->observer.slow_delivery > 0 && event->when > 0)
		check_delivery(hook, event);
	if (slow_dispatch > 0 && event->end - event->start >= slow_dispatch)
		report(hook, event, MSGQ_SLOW_DISPATCH);
	return true;
}

static void tell_observers(struct msgq_observation *observation,
			   bool (*call)(struct msgq_hook_pass *pass, struct msgq_hook *hook))
{
	observation->pass.call = call;
	msgq_hooks_run(observation->looper, MSGQ_HOOK_OBSERVER, &observation->pass);
}

bool msgq_observe_begin(struct msgq_observation *observation)
{
	struct msgq_looper *looper = observation->looper;
	struct msgq_event *event = &observation->event;

	if (looper->hooks[MSGQ_HOOK_OBSERVER].count) {
		event->start = msgq_looper_clock(looper);
		tell_observers(observation, call_begin);
	}
	return !msgq_handler_is_dead(event->handler) && !msgq_looper_is_inherited(looper);
}

void msgq_observe_end(struct msgq_observation *observation)
{
	if (observation->pass.called_any) {
		observation->event.end = msgq_looper_clock(observation->looper);
		tell_observers(observation, call_end);
		tell_observers(observation, call_slow);
	}
}

int64_t msgq_observer_add(struct msgq_handler *handler, const struct msgq_observer_opts *opts)
{
	struct msgq_hook hook = { .kind = MSGQ_HOOK_OBSERVER, .handler = handler };
	int err = msgq_opts_read(&hook.observer, sizeof(*opts), sizeof(*opts), opts);

	if (err)
		return err;
	return hook.observer.reserved ? -EINVAL : msgq_hook_add(&hook);
}

int msgq_observer_remove(struct msgq_handler *handler, int64_t id)
{
	/* No hook has a negative id, whereas 0 would match by function. */
	const struct msgq_hook hook = { .kind = MSGQ_HOOK_OBSERVER,
					.handler = handler,
					.id = id ?: -1 };

	return msgq_hook_remove(&hook);
}
