// Builds the JSON values that several subcommands print. Each json_t is a new reference.
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <jansson.h>

#include "base/fault.h"
#include "base/statistics.h"
#include "core/engine.h"
#include "simt/counts.h"

// Returns a number, or JSON's null if the value is not finite.
json_t *json_number(double value);

// Returns an object with the median, the mean, and the standard deviation as "spread".
json_t *json_spread(Spread spread);

// Returns a string, in which any bytes that are not UTF-8 are replaced.
json_t *json_text(const char *text);

// As json_text(), but returns JSON's null for a text that is NULL or empty.
json_t *json_text_or_null(const char *text);

// Returns the text of a field, which the object owns, or NULL if it has no such text.
const char *json_text_in(const json_t *object, const char *key);

// Returns one element of `faults`.
json_t *json_fault(const Fault *fault, const char *message);

// Returns an array of the faults in the process's log.
json_t *json_logged_faults(void);

// Returns an object with the value of each observable.
json_t *json_observables(const Engine *engine);

// Adds a field for each count to an object, and returns that.
json_t *json_with_counts(json_t *object, const Counts *counts);

// Returns a setting's value: a number, or a string for a choice, a box or a file.
json_t *json_setting(const Scene *scene, size_t setting);

// Returns an object with all of the engine's settings. Its "kernel" is the rung that really runs.
json_t *json_settings(const Engine *engine);

#endif
