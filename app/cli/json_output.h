// The output of --json. Standard output gets one object and nothing else, however the program ends.
#ifndef CLI_JSON_OUTPUT_H
#define CLI_JSON_OUTPUT_H

#include <jansson.h>

#include "base/error.h"

// Reserves standard output for the JSON object. From now on, whatever else is written there goes to
// standard error.
void json_reserve_stdout(void);

// Sets the object that json_finish() will print, and takes ownership of it.
void json_set_result(json_t *object);

// Adds `faults` and `error` to the result, and prints it, unless a child process has done so.
// Returns false if it could not be written.
bool json_finish(Status status);

#endif
