// SPDX-License-Identifier: MIT
/*
 * A supervisor hands jobs to worker processes, and replaces a worker that dies.
 *
 * Each worker has two ports: the supervisor's, on which it reports, and its own, on
 * which it takes jobs. There is no heartbeat and no SIGCHLD handler. The hang-up of
 * a port tells each side that the other is gone.
 */
#include <errno.h>
#include <msgq/port.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKERS 3
#define NO_JOB (-1)

enum what {
	JOB,
	RESULT,
	GONE
};

static const char *const jobs[] = {
	"looper", "handler", "message", "barrier", "port", "parcel", "quota", "hang-up",
};

#define JOBS ((int)(sizeof(jobs) / sizeof(jobs[0])))
/* The first worker to get this job dies of it. */
#define FATAL_JOB 4

struct worker {
	pid_t pid;
	int port;
	int job;
};

struct supervisor {
	struct msgq_handler *handler;
	struct worker workers[WORKERS];
	int alive, next_job, results, deaths;
};

static int check(int result, const char *what)
{
	if (result < 0) {
		fprintf(stderr, "supervisor: %s: %s\n", what, strerror(-result));
		exit(EXIT_FAILURE);
	}
	return result;
}

static int check_libc(int result, const char *what)
{
	return check(result < 0 ? -errno : result, what);
}

/* Sends @fd with SCM_RIGHTS or, if it is -1, receives a descriptor. */
static int pass_fd(int socket, int fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {};
	struct msghdr header = { .msg_control = control, .msg_controllen = sizeof(control) };
	struct cmsghdr *rights = CMSG_FIRSTHDR(&header);

	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
	check_libc(fd < 0 ? recvmsg(socket, &header, 0) : sendmsg(socket, &header, 0),
		   "SCM_RIGHTS");
	memcpy(&fd, CMSG_DATA(rights), sizeof(fd));
	return fd;
}

/* The job is to measure a word. arg1 numbers it, and arg2 says whether to die. */
static void work(void *context, const struct msgq_msg *msg)
{
	struct msgq_letter result = { .what = RESULT, .arg1 = msg->arg1 };
	const int *reports = context;

	if (msg->what == GONE) {
		msgq_looper_quit(msgq_looper_current());
		return;
	}
	if (msg->arg2)
		raise(SIGKILL);
	result.arg2 = strlen(msgq_parcel_bytes(msg->data));
	check(msgq_port_send(*reports, &result), "report");
}

static void run_worker(int reports, int socket)
{
	struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = &reports, .handle = work);
	struct msgq_port_opts port_opts = MSGQ_PORT_OPTS(.hangup_what = GONE);
	struct msgq_handler *handler;
	struct msgq_looper *looper;

	check(msgq_looper_prepare(NULL, &looper), "looper");
	check(msgq_handler_create(looper, &opts, &handler), "handler");
	close(pass_fd(socket, check(msgq_port_open(handler, &port_opts), "port")));
	check(msgq_looper_loop(looper), "loop");
	msgq_handler_destroy(handler);
	msgq_looper_destroy(looper);
}

static void start_worker(struct supervisor *boss, struct worker *worker)
{
	struct msgq_port_opts opts = MSGQ_PORT_OPTS(.token = worker, .hangup_what = GONE);
	int reports = check(msgq_port_open(boss->handler, &opts), "port");
	int sockets[2];

	check_libc(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets), "socketpair");
	worker->pid = check_libc(fork(), "fork");
	if (!worker->pid) {
		/* A copy of another worker's port would put off its hang-up. */
		for (int i = 0; i < WORKERS; i++) {
			if (boss->workers[i].port >= 0)
				close(boss->workers[i].port);
		}
		run_worker(reports, sockets[1]);
		_exit(EXIT_SUCCESS);
	}
	close(reports);
	close(sockets[1]);
	worker->port = pass_fd(sockets[0], -1);
	close(sockets[0]);
	boss->alive++;
}

static void dismiss(struct worker *worker)
{
	close(worker->port);
	worker->port = -1;
}

static void assign(struct supervisor *boss, struct worker *worker, int job)
{
	const struct msgq_letter letter = {
		.what = JOB,
		.arg1 = job,
		.arg2 = job == FATAL_JOB && !boss->deaths,
		.size = strlen(jobs[job]) + 1,
		.bytes = jobs[job],
	};

	worker->job = job;
	check(msgq_port_send(worker->port, &letter), "assign");
}

static void assign_next(struct supervisor *boss, struct worker *worker)
{
	worker->job = NO_JOB;
	if (boss->next_job < JOBS)
		assign(boss, worker, boss->next_job++);
	else
		dismiss(worker);
}

static void take_result(struct supervisor *boss, struct worker *worker, const struct msgq_msg *msg)
{
	/* The kernel stamps the sender, so a worker cannot pose as another. */
	const struct msgq_parcel *parcel = msg->data;
	const char *word = jobs[worker->job];

	printf("worker %d: \"%s\" has %d letters\n", parcel->pid, word, msg->arg2);
	if (parcel->pid == worker->pid && msg->arg1 == worker->job &&
	    msg->arg2 == (int)strlen(word))
		boss->results++;
	assign_next(boss, worker);
}

static void bury(struct supervisor *boss, struct worker *worker)
{
	check_libc(waitpid(worker->pid, NULL, 0), "waitpid");
	boss->alive--;
	if (worker->job != NO_JOB) {
		printf("worker %d died on \"%s\"; starting another\n", worker->pid,
		       jobs[worker->job]);
		boss->deaths++;
		dismiss(worker);
		start_worker(boss, worker);
		assign(boss, worker, worker->job);
	}
	if (!boss->alive)
		msgq_looper_quit(msgq_looper_current());
}

static void supervise(void *boss, const struct msgq_msg *msg)
{
	struct worker *worker = (struct worker *)msg->token;

	/* Any holder can send a what of GONE, but only the kernel sets this flag. */
	if (msg->flags & MSGQ_HANGUP)
		bury(boss, worker);
	else if (worker->job != NO_JOB)
		take_result(boss, worker, msg);
}

int main(void)
{
	struct supervisor boss = {};
	struct msgq_handler_opts opts = MSGQ_HANDLER_OPTS(.context = &boss, .handle = supervise);
	struct msgq_looper *looper;

	setlinebuf(stdout);
	check(msgq_looper_prepare(NULL, &looper), "looper");
	if (msgq_looper_engine(looper) != MSGQ_ENGINE_KERNEL) {
		puts("The embedded engine has no ports; load the msgqueue module to run this.");
		return msgq_looper_destroy(looper) ? EXIT_FAILURE : EXIT_SUCCESS;
	}
	check(msgq_handler_create(looper, &opts, &boss.handler), "handler");

	for (int i = 0; i < WORKERS; i++)
		boss.workers[i].port = -1;
	for (int i = 0; i < WORKERS; i++) {
		start_worker(&boss, &boss.workers[i]);
		assign_next(&boss, &boss.workers[i]);
	}
	check(msgq_looper_loop(looper), "loop");
	msgq_handler_destroy(boss.handler);
	msgq_looper_destroy(looper);

	printf("%d of %d results are right, and %d worker was replaced\n", boss.results, JOBS,
	       boss.deaths);
	return boss.results == JOBS && boss.deaths == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
