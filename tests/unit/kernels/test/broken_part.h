// The first mistake of broken.h.
#include "random.h"

static inline uint helper(void) {
    return unknown_on_line_5;
}
