// Reads a table of points with classes as a sim's INPUT.
#ifndef CORE_INPUT_DATASET_H
#define CORE_INPUT_DATASET_H

#include "core/input_file.h"

// Reads `contents`, or the file at `path` if that is NULL, and finds the column of classes.
//
// Parameters are set after the INPUT is read, and one may yet name that column. So a table that
// makes no sense so far is not refused here: it is returned without values.
InputFile *input_dataset_read(const char *path, GBytes *contents, GError **error);

// Returns `input` as it is with its classes in the column that has this heading, or "" to find it.
// The caller unrefs the result. A refusal names the file.
InputFile *input_dataset_with_classes(InputFile *input, const char *heading, GError **error);

// Refuses values that no table would have given, as a checkpoint may have been edited.
bool input_dataset_check(const InputFile *input, GError **error);

#endif
