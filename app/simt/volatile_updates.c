#include "simt/volatile_updates.h"

enum { MAX_DISTANCE = 64 }; // In instructions, from the load to the store.

// Whether an operation has more effect each time that it is repeated, unlike `or` and `min`.
static bool is_arithmetic(const Instruction *instruction) {
    const LaneOperation *operation = NULL;
    for (size_t i = 0; (operation = operation_at(i)); i++)
        if (operation->function == instruction->function)
            return g_regex_match_simple("^(add|sub|mul|mad|fma|mov|cvt)", operation->name, 0, 0);
    return false;
}

// Walks back from the store to the last branch, through the instructions that compute its value,
// and marks the volatile loads that it reaches. Returns whether there are any.
static bool mark_loads(Instruction *store, const Instruction *first, bool only_through_arithmetic) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL); // Of Operand.
    g_hash_table_add(wanted, GUINT_TO_POINTER(store->sources[1]));
    bool is_found = false;
    for (Instruction *at = store; at > first && store - at < MAX_DISTANCE;) {
        if ((--at)->kind >= DO_BRANCH)
            break;
        if (at->results[0] == 0 || !g_hash_table_remove(wanted, GUINT_TO_POINTER(at->results[0])))
            continue;
        if (at->kind == DO_LOAD && at->is_volatile)
            is_found = at->is_update = true;
        else if (at->kind <= DO_COMPUTE_ROUNDED && (!only_through_arithmetic || is_arithmetic(at)))
            for (unsigned i = 0; i < MAX_SOURCES; i++)
                g_hash_table_add(wanted, GUINT_TO_POINTER(at->sources[i]));
    }
    return is_found;
}

// A thread can tag its value, store it, and read it back to see whether it must try again. That is
// how histograms were made before shared memory had atomics.
static bool is_read_back(const Instruction *store, const Instruction *end) {
    for (const Instruction *at = store; at < end && at - store < MAX_DISTANCE; at++) {
        if (at->kind == DO_LOAD && at->is_volatile)
            return true;
        if (at->kind >= DO_BRANCH && (at->kind != DO_BRANCH || at->has_guard))
            break;
    }
    return false;
}

void mark_volatile_updates(Program *program) {
    Instruction *first = (Instruction *)program->instructions->data;
    const Instruction *end = first + program->instructions->len;
    for (Instruction *at = first; at < end; at++) {
        if (at->kind != DO_STORE || !at->is_volatile)
            continue;
        at->is_sum = mark_loads(at, first, true);
        at->is_update = (!is_read_back(at, end) && mark_loads(at, first, false)) || at->is_sum;
        program->has_volatile_updates |= at->is_update;
    }
}
