#include "debug/launch_checks.h"

#include <math.h>
#include <string.h>

#include "debug/guard_zones.h"
#include "debug/rerun_checks.h"
#include "debug/simt_checks.h"

struct Check {
    SimtChecks *simt;
    double tolerance;
    GHashTable *unwritten; // Maps a KsBuffer to its flags, as in BufferOperand.

    // These are for the step's launch that is under way.
    Operands operands;
    CheckExtent extent;
};

Check *check_new(void) {
    Check *check = g_new(Check, 1);
    *check =
        (Check){simt_checks_new(), .unwritten = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return check;
}

void check_free(Check *check) {
    simt_checks_free(check->simt);
    g_hash_table_unref(check->unwritten);
    operands_clear(&check->operands);
    g_free(check);
}

void check_restart(Check *check) {
    simt_checks_restart(check->simt);
}

bool check_begin(Check *check, BufferSet *buffer_set, double tolerance, GError **error) {
    check->tolerance = tolerance;
    g_hash_table_remove_all(check->unwritten);
    for (size_t i = 0; i < buffer_set->count; i++) {
        const Buffer *buffer = &buffer_set->buffers[i];
        if (buffer->declared->role != KS_SCRATCH || buffer->size == 0)
            continue;
        uint8_t *bytes = g_malloc(buffer->size);
        g_hash_table_insert(check->unwritten, (void *)buffer->declared, bytes);
        poison(bytes, buffer->size, SCRATCH_POISON);
        if (!memory_transfer(OPERATION_WRITE, buffer->memory, bytes, buffer->size, error))
            return false;
        memset(bytes, 1, buffer->size);
    }
    return true;
}

// Keeps a launch in which a fault has just been placed, for the trace view.
static void record_faulty_launch(CheckedJob checked, const Operands *operands) {
    Diagnostic *diagnostic = checked.diagnostic;
    if (diagnostic->site.threads[0].is_known && !diagnostic->record)
        diagnostic->record = step_record_of_launch(checked.engine, operands);
}

// A side job may come between two slices of a step's launch, and may use scratch memory in any way.
bool check_before(Check *check, CheckedJob checked, bool *is_unsafe, GError **error) {
    if (!job_can_be_replayed(checked.job))
        return true;
    g_auto(Operands) side_operands = {0};
    Operands *operands = checked.is_side_job ? &side_operands : &check->operands;
    operands_clear(operands);
    if (!operands_read(operands, checked.buffer_set, checked.job,
                       checked.is_side_job ? NULL : check->unwritten, error))
        return false;
    const CheckExtent extent =
        simt_check(check->simt, operands, checked.diagnostic, checked.warnings);
    record_faulty_launch(checked, operands);
    if (!checked.is_side_job)
        check->extent = extent;
    *is_unsafe = extent == FOUND_UNSAFE;
    return true;
}

static bool holds_floats(const Buffer *buffer) {
    return type_is_float(buffer->declared->type) && !buffer->declared->is_raw;
}

// Returns the end of a message that names a NaN among the launch's inputs, or an empty string. A
// kernel that only passes NaN on is not at fault.
static char *earlier_nan(Operands *operands) {
    EACH_OPERAND (operands, operand) {
        const Buffer *buffer = operand->buffer;
        if (!holds_floats(buffer) || operand->unwritten)
            continue;
        const Values values = buffer_values(buffer, operand->before);
        for (size_t i = 0; i < shape_count(buffer->shape); i++)
            if (isnan(values_at(values, i)))
                return g_strdup_printf(", but %s%s was NaN already", buffer->declared->name,
                                       shape_index_text(buffer->shape, i).text);
    }
    return g_strdup("");
}

static void scan_for_nan(Check *check, const BufferOperand *operand, Diagnostic *diagnostic) {
    Operands *operands = &check->operands;
    const Buffer *buffer = operand->buffer;
    if (diagnostic->text || !operand->after || !holds_floats(buffer))
        return;
    const Values values = buffer_values(buffer, operand->after);
    const char *before = g_bytes_get_data(operand->before, NULL);
    const size_t size = type_size(values.type);
    for (size_t i = 0; i < buffer->size / size; i++) {
        if (!isnan(values_at(values, i)) ||
            memcmp(before + i * size, (const char *)values.data + i * size, size) == 0)
            continue;
        g_autofree char *name = launch_name(operands->buffer_set, operands->job);
        g_autofree char *earlier = earlier_nan(operands);
        diagnostic_set(diagnostic, launch_fault(operands->buffer_set, operands->job, FAULT_NAN),
                       buffer->declared, i, "%s writes NaN to %s%s%s", name, buffer->declared->name,
                       shape_index_text(buffer->shape, i).text, earlier);
        if (check->extent != CHECKED_NOTHING)
            simt_name_writer(check->simt, operands, diagnostic);
        return;
    }
}

// An element that the device has changed is written, whatever simt saw: it may have left that group
// out, or handed out the places in a queue in another order. In a group that it has left out, a
// narrow element could also be written with the same bits as its poison, so then all of those
// count.
static void mark_changed_as_written(const BufferOperand *operand, bool has_seen_all) {
    const KsBuffer *declared = operand->buffer->declared;
    const size_t size = type_size(declared->type);
    const uint8_t *before = g_bytes_get_data(operand->before, NULL);
    const uint8_t *after = g_bytes_get_data(operand->after, NULL);
    for (size_t at = 0; at < operand->buffer->size; at += size)
        if ((!has_seen_all && (size < sizeof(Poison) || declared->is_raw)) ||
            memcmp(before + at, after + at, size) != 0)
            memset(operand->unwritten + at, 0, size);
}

// Moves the flags of unwritten bytes along with a swap. Scratch memory that is swapped into the
// state must have been written in full.
static void check_swap(Check *check, BufferSet *buffer_set, const Job *job,
                       Diagnostic *diagnostic) {
    const KsBuffer *pair[] = {job->buffer, job->other};
    uint8_t *flags[2];
    for (int i = 0; i < 2; i++) {
        flags[i] = g_hash_table_lookup(check->unwritten, pair[i]);
        g_hash_table_steal(check->unwritten, pair[i]);
    }
    for (int i = 0; i < 2; i++) {
        const Buffer *destination = buffer_set_find(buffer_set, pair[1 - i]);
        const uint8_t *gap = flags[i] ? memchr(flags[i], 1, destination->size) : NULL;
        if (gap && destination->declared->role == KS_SCRATCH) {
            g_hash_table_insert(check->unwritten, (void *)destination->declared, flags[i]);
            continue;
        }
        const size_t index = gap ? (size_t)(gap - flags[i]) / type_size(pair[i]->type) : 0;
        if (gap)
            diagnostic_set(diagnostic, (Fault){FAULT_UNINITIALISED}, destination->declared, index,
                           "'%s' is swapped into '%s', and nothing has written %s%s; write it, or "
                           "make it state and not scratch",
                           pair[i]->name, destination->declared->name, pair[i]->name,
                           shape_index_text(destination->shape, index).text);
        g_free(flags[i]);
    }
}

bool check_after(Check *check, CheckedJob checked, GError **error) {
    const Job *job = checked.job;
    Operands *operands = &check->operands;
    if (checked.is_side_job)
        return true;
    if (job->kind == OPERATION_SWAP)
        check_swap(check, checked.buffer_set, job, checked.diagnostic);
    else if (job->kind == OPERATION_CLEAR || job->kind == OPERATION_WRITE)
        g_hash_table_remove(check->unwritten, job->buffer);
    if (!job_can_be_replayed(job) || operands->job != job)
        return true;

    // The run may have moved to another device in the middle of the launch.
    operands_move(operands, checked.buffer_set);
    const bool ok = operands_read_results(operands, error) &&
                    (check->extent != CHECKED_NOTHING || checked.diagnostic->text ||
                     rerun_check(operands, check->tolerance, checked.diagnostic, error));
    EACH_OPERAND (operands, operand) {
        if (ok)
            scan_for_nan(check, operand, checked.diagnostic);
        if (ok && operand->unwritten && operand->after && check->extent != CHECKED_NOTHING)
            mark_changed_as_written(operand, check->extent == CHECKED_ALL);
    }
    EACH_OPERAND (operands, operand)
        if (operand->unwritten && !memchr(operand->unwritten, 1, operand->buffer->size))
            g_hash_table_remove(check->unwritten, operand->buffer->declared);
    record_faulty_launch(checked, operands);
    operands_clear(operands);
    return ok;
}
