// Reads a grey or a colour image as a sim's INPUT, and turns to another page of a stack.
#ifndef CORE_INPUT_IMAGE_H
#define CORE_INPUT_IMAGE_H

#include "core/input_file.h"

// Reads a page, counted from 1, from `contents`, or from the file at `path` if `contents` is NULL.
// The values are KsColours if it is `in_colour`, and otherwise 16-bit greys.
InputFile *input_image_read(const char *path, GBytes *contents, uint32_t page, bool in_colour,
                            GError **error);

// Reads another page of the file that `input` came from. A refusal names the file.
InputFile *input_image_other_page(const InputFile *input, uint32_t page, bool in_colour,
                                  GError **error);

#endif
