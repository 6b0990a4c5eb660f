#include "simt/volatile_updates.h"

enum { MAX_DISTANCE = 64 }; // In instructions, from the load to the store.

// Leaves out such operations as `or` and `min`. Threads that apply those with the same operand lose
// nothing, as in `*flag |= 1`.
static bool is_arithmetic(const Instruction *instruction) {
    const LaneOperation *operation = NULL;
    for (size_t i = 0; instruction->kind <= DO_COMPUTE_ROUNDED && (operation = operation_at(i));
         i++)
        if (operation->function == instruction->function)
            return g_regex_match_simple("^(add|sub|mul|mad|fma|mov|cvt)", operation->name, 0, 0);
    return false;
}

// Walks back from the store to the last branch, through the instructions that compute its value.
static void mark_sources(Instruction *store, const Instruction *first) {
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL); // Of Operand.
    g_hash_table_add(wanted, GUINT_TO_POINTER(store->sources[1]));
    for (Instruction *at = store; at > first && store - at < MAX_DISTANCE;) {
        if ((--at)->kind >= DO_BRANCH)
            return;
        if (at->results[0] == 0 || !g_hash_table_remove(wanted, GUINT_TO_POINTER(at->results[0])))
            continue;
        if (at->kind == DO_LOAD && at->is_volatile)
            at->is_update = store->is_update = true;
        else if (is_arithmetic(at))
            for (unsigned i = 0; i < MAX_SOURCES; i++)
                g_hash_table_add(wanted, GUINT_TO_POINTER(at->sources[i]));
    }
}

void mark_volatile_updates(Program *program) {
    Instruction *first = (Instruction *)program->instructions->data;
    for (Instruction *at = first; at < first + program->instructions->len; at++) {
        if (at->kind == DO_STORE && at->is_volatile)
            mark_sources(at, first);
        program->has_volatile_updates |= at->is_update;
    }
}
