/* SPDX-License-Identifier: MIT */
/* The parts of a looper as JSON. Each call returns a new reference, or exits. */
#ifndef MSGQCTL_JSON_H
#define MSGQCTL_JSON_H

#include <jansson.h>
#include <stdio.h>

#include "symbols.h"
#include "verdict.h"

#define PACK(...) ((json_t *)allocated(json_pack(__VA_ARGS__)))
/* What the format "I" takes. */
#define INTEGER(value) ((json_int_t)(value))

/* These take over the reference to @value. */
void put(json_t *object, const char *key, json_t *value);
void push(json_t *array, json_t *value);
void emit(FILE *out, json_t *value, size_t flags);

/* A string, since many readers keep only 53 bits of a number. */
json_t *address_to_json(uint64_t address);
json_t *callback_to_json(uint64_t callback);
json_t *handler_to_json(const struct looper *looper, uint32_t target);
json_t *run_to_json(const struct looper *looper, const struct msgqueue_run *run);
json_t *barrier_to_json(const struct looper *looper, const struct msgqueue_entry *barrier);
json_t *looper_to_json(const struct looper *looper, struct verdict verdict);

#endif
