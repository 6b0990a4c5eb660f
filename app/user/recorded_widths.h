// A program's buffers are flat. This module guesses which of them hold rows, and how long those
// are.
#ifndef USER_RECORDED_WIDTHS_H
#define USER_RECORDED_WIDTHS_H

#include "user/recording.h"

// Returns the likely length of the buffer's rows, or 0 if it seems to be a list.
size_t recorded_width(const Recording *recording, unsigned buffer);

// Returns the widths that `count` elements can have, as text, after a first choice of "none". The
// caller frees the list.
GStrv width_choices(size_t count);

#endif
