// Writes grades: as text for a person, as JSON for Gradescope, and as a table of the class.
#ifndef CLI_GRADE_OUTPUT_H
#define CLI_GRADE_OUTPUT_H

#include <jansson.h>
#include <stdio.h>

#include "user/grade.h"

// Returns one submission's marks, as the object that --json prints.
json_t *marks_of(const char *submission, const Grade *grade);

bool marks_are_full(const json_t *marks);

// Prints each test, with the output of those that fail.
void marks_print(const json_t *marks);

// Prints one line: the score, the name, and how the first test fails.
void marks_print_line(const json_t *marks);

// Writes a row for each element of `all`, which are marks for one assignment.
void marks_write_csv(FILE *stream, const json_t *all);

#endif
