/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What one search explores. It is read from the environment, so that the verifier
 * is compiled only once; the file "scenarios" describes the notation.
 */
#define THREADS		3
#define OPS		8	/* so that a set of them fits a byte */
#define MAX_SLOTS	3
#define MAX_WINDOW	2
#define NONE		255
#define FOREVER		255

#define BIT(n)		(1 << (n))
#define HAS(set, n)	(((set) & BIT(n)) != 0)
#define MIN(a, b)	((a) < (b) -> (a) : (b))
#define MAX(a, b)	((a) > (b) -> (a) : (b))

/* Thread t performs op[first_op[t]] up to op[first_op[t + 1]]. A message is named by its op. */
hidden byte op[OPS], first_op[THREADS + 1];
hidden byte slots, window_size, cap, ticks, mistake;
hidden byte has_waits;

#define IS_REPLACE(m)	(op[m] == 'r' || op[m] == 'R')
#define IS_ASYNC(m)	(op[m] == 'a' || op[m] == 'A')
#define IS_FRONT(m)	(op[m] == 'f')
#define IS_BARRIER(m)	(op[m] == 'b')
#define HAS_KEY(m)	(op[m] == 'p' || op[m] == 'd' || op[m] == 'D' || IS_REPLACE(m))
#define DELAY(m)	(op[m] == 'D' -> 2 : (op[m] == 'd' || op[m] == 'R' || op[m] == 'A'))
#define MAY_PUSH(m)	(HAS_KEY(m) || IS_ASYNC(m) || op[m] == 'o')
#define IS_ENTRY(m)	(MAY_PUSH(m) || IS_FRONT(m) || IS_BARRIER(m))

/* The mistakes that can be put in. The run script reads their names from here. */
#define SLEEP_WITHOUT_CLOSING	1
#define SWAP_BEFORE_REVOKE	2
#define NO_GENERATION		3
#define NO_FILTER		4
#define WIPE_AFTER_SWAP		5
#define PEEK_WIPES		6
#define CLOCK_AFTER_SWAP	7
#define STAMPS_LEAVE_NOW	8
#define ENQUEUE_FOR_DEAD	9
#define PUSH_FOR_DEAD		10
#define LIMIT_NOT_LOWERED	11
#define LIMIT_IGNORES_BARRIER	12
#define ONE_DEADLINE		13
#define OPEN_BEYOND_CAP		14
#define QUIT_WITHOUT_CLOSING	15
#define PUSH_THEN_WAKE		16
#define WAIT_WITHOUT_REVOKE	17
#define RETIRE_AFTER_STEP	18
#define SKIP_REPLACEMENT	19
#define SKIP_MOVES_TIME		20

inline read_scenario()
{
	c_code {
		const char *letter = getenv("SCRIPTS");
		int thread = 0, count = 0;

		for (; *letter; letter++) {
			if (*letter == ',')
				first_op[++thread] = count;
			else
				op[count++] = *letter;
		}
		while (thread < THREADS)
			first_op[++thread] = count;
		has_waits = !!strpbrk(getenv("SCRIPTS"), "wx");
		slots = atoi(getenv("SLOTS"));
		window_size = atoi(getenv("WINDOW"));
		cap = atoi(getenv("CAP"));
		ticks = atoi(getenv("TICKS"));
		mistake = atoi(getenv("MISTAKE"));
	}
}
