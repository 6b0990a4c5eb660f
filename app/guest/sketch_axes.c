// Along which axes a sketch's kernel asks for its index. A launch without `over` takes its shape
// from a buffer, and that is right only if the kernel counts along the same axes.
#include "guest/sketch_parts.h"

enum { ALL_AXES = 7 };

static bool is_any_of(const Token *token, const char *const *words) {
    for (; *words; words++)
        if (token_is(token, *words))
            return true;
    return false;
}

// get_global_id(1) and threadIdx.y both ask for axis 1.
static unsigned axes_asked_at(const Token *token) {
    static const char *const names[][3] = {{"0", "x", "0u"}, {"1", "y", "1u"}, {"2", "z", "2u"}};
    if (is_any_of(token, KS_NAMES("get_global_linear_id", "get_local_linear_id", "this_grid",
                                  "this_thread_block")))
        return ALL_AXES;
    if (!is_any_of(token, KS_NAMES("get_global_id", "get_local_id", "get_group_id", "threadIdx",
                                   "blockIdx")))
        return 0;
    for (unsigned axis = 0; token[1].length > 0 && axis < 3; axis++)
        for (size_t i = 0; i < G_N_ELEMENTS(names[axis]); i++)
            if (token_is(token + 2, names[axis][i]))
                return 1U << axis;
    return ALL_AXES;
}

AxesUsed axes_used_by(const GArray *tokens, const Signature *kernel) {
    enum { OUTSIDE_KERNELS, IN_OTHER_KERNEL, IN_THIS_KERNEL } place = OUTSIDE_KERNELS;
    AxesUsed used = {0};
    int depth = 0;
    for (const Token *token = (Token *)tokens->data; token->length > 0; token++) {
        if (depth == 0 && (token_is_keyword(token, "kernel") || token_is(token, "__global__")))
            place = IN_OTHER_KERNEL;
        if (depth == 0 && place == IN_OTHER_KERNEL && token_is(token, kernel->name))
            place = IN_THIS_KERNEL;
        depth += token_is(token, "{") - token_is(token, "}");
        if (depth == 0 && (token_is(token, "}") || token_is(token, ";")))
            place = OUTSIDE_KERNELS;
        if (place == IN_OTHER_KERNEL)
            continue;
        const unsigned axes = axes_asked_at(token);
        used.perhaps |= axes;
        used.surely |= place == IN_THIS_KERNEL && axes != ALL_AXES ? axes : 0;
        used.asks_size |=
            is_any_of(token, KS_NAMES("get_global_size", "get_num_groups", "gridDim"));
    }
    return used;
}
