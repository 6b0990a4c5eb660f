// With --json, standard output gets one object and nothing else, however the program ends.
#ifndef CLI_JSON_OUTPUT_H
#define CLI_JSON_OUTPUT_H

#include <jansson.h>

#include "base/error.h"

// From now on, whatever else is written to standard output goes to standard error.
void json_reserve_stdout(void);

// Takes ownership of the object that is to be printed.
void json_set_result(json_t *object);

// Adds `faults` and `error` to that object, and prints it. False if it could not be written.
bool json_finish(Status status);

#endif
