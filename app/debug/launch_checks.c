#include "debug/launch_checks.h"

#include <math.h>
#include <string.h>

#include "core/job_queue.h"
#include "debug/guard_zones.h"

// A buffer that the launch under way is given.
typedef struct {
    const Buffer *buffer;
    bool may_change;
    uint8_t *unwritten; // A flag for each byte that still holds its poison. NULL if none does.
    GBytes *before;     // The contents before the launch. NULL if no run will change them.
    GBytes *first;      // The contents after the first run. NULL unless `may_change`.
    GBytes *again;      // The contents after the latest rerun. NULL unless `may_change`.
} Operand;

struct Check {
    double tolerance;
    GHashTable *unwritten; // Maps a KsBuffer to its flags, as in Operand.
    GArray *operands;

    // These are set while a launch is being checked.
    BufferSet *buffer_set;
    const Job *job;
    GError *error;
};

// How a launch is run again: which poison is replaced by zeros, and in which order its items run.
typedef struct {
    uint32_t guard_zones, unwritten; // A bit for each operand.
    bool reverses;
} Rerun;

// NOLINTBEGIN(bugprone-macro-parentheses): `operand` is declared.
#define EACH_OPERAND(check, operand)                            \
    for (Operand *operand = (Operand *)(check)->operands->data; \
         operand < (Operand *)(check)->operands->data + (check)->operands->len; operand++)
// NOLINTEND(bugprone-macro-parentheses)

static void operand_clear(void *data) {
    Operand *operand = data;
    g_clear_pointer(&operand->before, g_bytes_unref);
    g_clear_pointer(&operand->first, g_bytes_unref);
    g_clear_pointer(&operand->again, g_bytes_unref);
}

Check *check_new(void) {
    Check *check = g_new0(Check, 1);
    check->unwritten = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    check->operands = g_array_sized_new(FALSE, FALSE, sizeof(Operand), MAX_ARGUMENTS);
    g_array_set_clear_func(check->operands, operand_clear);
    return check;
}

void check_free(Check *check) {
    g_hash_table_unref(check->unwritten);
    g_array_unref(check->operands);
    g_free(check);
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

static bool is_repeated_argument(const Job *job, size_t argument) {
    for (size_t i = 0; i < argument; i++)
        if (job_buffer(job, i) == job_buffer(job, argument))
            return true;
    return false;
}

bool check_before(Check *check, BufferSet *buffer_set, const Job *job, GError **error) {
    g_array_set_size(check->operands, 0);
    for (size_t i = 0; i < job->argument_count; i++) {
        const Buffer *buffer = buffer_set_find(buffer_set, job_buffer(job, i));
        if (!buffer || buffer->size == 0 || is_repeated_argument(job, i))
            continue;
        Operand operand = {buffer, job_may_change(job, buffer->declared),
                           g_hash_table_lookup(check->unwritten, buffer->declared)};
        if ((operand.may_change || operand.unwritten) &&
            !(operand.before = buffer_read(buffer, error)))
            return false;
        g_array_append_val(check->operands, operand);
    }
    return true;
}

static void upload(Check *check, const Operand *operand, GBytes *contents, bool zeroes_unwritten) {
    const size_t size = operand->buffer->size;
    g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(contents, NULL), size);
    for (size_t i = 0; zeroes_unwritten && operand->unwritten && i < size; i++)
        bytes[i] = operand->unwritten[i] ? 0 : bytes[i];
    if (!check->error)
        memory_transfer(OPERATION_WRITE, operand->buffer->memory, bytes, size, &check->error);
}

static void fill_guard_zones(Check *check, uint32_t operands, bool poisons) {
    for (unsigned i = 0; !check->error && i < check->operands->len; i++)
        if (operands >> i & 1)
            memory_fill_guard_zones(g_array_index(check->operands, Operand, i).buffer->memory,
                                    poisons, &check->error);
}

// Takes `again`, and returns it with the bytes that neither run wrote made equal to the first
// run's. Those are the bytes that stayed poison in one run and zero in the other.
static GBytes *without_unwritten(const Operand *operand, GBytes *again) {
    size_t size = 0;
    uint8_t *bytes = g_bytes_unref_to_data(again, &size);
    const uint8_t *before = g_bytes_get_data(operand->before, NULL);
    const uint8_t *first = g_bytes_get_data(operand->first, NULL);
    for (size_t i = 0; i < size; i++)
        if (operand->unwritten[i] && first[i] == before[i] && bytes[i] == 0)
            bytes[i] = first[i];
    return g_bytes_new_take(bytes, size);
}

typedef struct {
    const Operand *operand; // NULL if all came out as in the first run.
    size_t index;
    ShortString first, again;
} Change;

static Change change_in(const Check *check, const Operand *operand, GBytes *again) {
    Values first = buffer_values(operand->buffer, operand->first);
    if (operand->buffer->declared->is_raw && type_is_float(first.type))
        first.type = first.type == KS_F32 ? KS_U32 : KS_U64;
    const Values other = {first.type, first.shape, g_bytes_get_data(again, NULL)};
    const Mismatch found = values_compare(first, other.data, check->tolerance, true);
    return found.count == 0 ? (Change){0}
                            : (Change){operand, found.first, values_text(first, found.first),
                                       values_text(other, found.first)};
}

static Change rerun(Check *check, Rerun how) {
    const Job *job = check->job;
    Operand *operands = (Operand *)check->operands->data;
    for (unsigned i = 0; i < check->operands->len; i++)
        if (operands[i].before)
            upload(check, &operands[i], operands[i].before, how.unwritten >> i & 1);
    fill_guard_zones(check, how.guard_zones, false);
    g_autoptr(Queue) queue = queue_new((QueueOptions){.reverses = how.reverses});
    queue_launch(queue, &job->kernel, job->grid, job->arguments, job->argument_count, job->writes);
    if (!check->error)
        queue_drain(queue, check->buffer_set, &check->error);
    fill_guard_zones(check, how.guard_zones, true);

    Change change = {0};
    for (unsigned i = 0; !check->error && i < check->operands->len; i++) {
        Operand *operand = &operands[i];
        g_clear_pointer(&operand->again, g_bytes_unref);
        operand->again = operand->may_change ? buffer_read(operand->buffer, &check->error) : NULL;
        g_autoptr(GBytes) again = operand->again ? g_bytes_ref(operand->again) : NULL;
        if (again && operand->unwritten && how.unwritten >> i & 1)
            again = without_unwritten(operand, again);
        if (again && !change.operand && !operand->buffer->declared->is_unordered)
            change = change_in(check, operand, again);
    }
    return change;
}

static void report(const Check *check, Diagnostic *diagnostic, Change change, FaultKind kind,
                   const char *fault) {
    const Buffer *buffer = change.operand->buffer;
    g_autofree char *name = launch_name(check->buffer_set, check->job);
    diagnostic_set(diagnostic, launch_fault(check->buffer_set, check->job, kind), buffer->declared,
                   change.index, "%s %s: from the same start, %s%s came out as %s and then as %s",
                   name, fault, buffer->declared->name,
                   shape_index_text(buffer->shape, change.index).text, change.first.text,
                   change.again.text);
}

// Whether zeros change the result every time, and poison never does. A read of poison shows in
// every run, whereas a race on a busy CPU shows only now and then.
static bool differs_consistently(Check *check, Rerun zeros) {
    enum { TRIES = 6 };
    for (int i = 0; i < TRIES; i++)
        if (!rerun(check, zeros).operand || rerun(check, (Rerun){0}).operand)
            return false;
    return true;
}

// Call this when zeros in place of poison have changed the result. Returns a description of the bad
// read and sets `kind`, or returns NULL if the change was due to a race.
static char *find_poisoned_read(Check *check, FaultKind *kind) {
    for (unsigned i = 0; i < check->operands->len; i++) {
        const Operand *operand = &g_array_index(check->operands, Operand, i);
        const char *name = operand->buffer->declared->name;
        if (operand->unwritten && differs_consistently(check, (Rerun){.unwritten = 1U << i})) {
            *kind = FAULT_UNINITIALISED;
            return g_strdup_printf("reads scratch memory of '%s' that nothing has written", name);
        }
        if (differs_consistently(check, (Rerun){.guard_zones = 1U << i})) {
            *kind = FAULT_OUT_OF_BOUNDS;
            return g_strdup_printf("reads beyond the ends of '%s'", name);
        }
    }
    return NULL;
}

// Clears the flags of the bytes that the launch writes. Call it after a run with zeros in place of
// the poison.
static void mark_written(Check *check) {
    EACH_OPERAND (check, operand) {
        if (!operand->unwritten || !operand->again)
            continue;
        const uint8_t *before = g_bytes_get_data(operand->before, NULL);
        const uint8_t *first = g_bytes_get_data(operand->first, NULL);
        const uint8_t *again = g_bytes_get_data(operand->again, NULL);
        for (size_t i = 0; i < operand->buffer->size; i++)
            operand->unwritten[i] &= first[i] == before[i] && again[i] == 0;
    }
}

static bool holds_floats(const Buffer *buffer) {
    return type_is_float(buffer->declared->type) && !buffer->declared->is_raw;
}

// Returns the end of a message that names a NaN among the launch's inputs, or an empty string. A
// kernel that only passes NaN on is not at fault.
static char *earlier_nan(Check *check) {
    EACH_OPERAND (check, operand) {
        const Buffer *buffer = operand->buffer;
        if (!holds_floats(buffer) || operand->unwritten || check->error)
            continue;
        g_autoptr(GBytes) before =
            operand->before ? g_bytes_ref(operand->before) : buffer_read(buffer, &check->error);
        const Values values = before ? buffer_values(buffer, before) : (Values){0};
        for (size_t i = 0; before && i < shape_count(buffer->shape); i++)
            if (isnan(values_at(values, i)))
                return g_strdup_printf(", but %s%s was NaN already", buffer->declared->name,
                                       shape_index_text(buffer->shape, i).text);
    }
    return g_strdup("");
}

static void scan_for_nan(Check *check, const Operand *operand, Diagnostic *diagnostic) {
    const Buffer *buffer = operand->buffer;
    if (!operand->first || !holds_floats(buffer))
        return;
    const Values values = buffer_values(buffer, operand->first);
    const char *before = g_bytes_get_data(operand->before, NULL);
    const size_t size = type_size(values.type);
    for (size_t i = 0; i < buffer->size / size; i++) {
        if (!isnan(values_at(values, i)) ||
            memcmp(before + i * size, (const char *)values.data + i * size, size) == 0)
            continue;
        g_autofree char *name = launch_name(check->buffer_set, check->job);
        g_autofree char *earlier = earlier_nan(check);
        diagnostic_set(diagnostic, launch_fault(check->buffer_set, check->job, FAULT_NAN),
                       buffer->declared, i, "%s writes NaN to %s%s%s", name, buffer->declared->name,
                       shape_index_text(buffer->shape, i).text, earlier);
        return;
    }
}

static void run_checks(Check *check, Diagnostic *diagnostic) {
    static const char race[] = "has a race, as the order of its work items matters";
    const Rerun with_zeros = {UINT32_MAX, UINT32_MAX};
    const Change reversed = rerun(check, (Rerun){.reverses = true});
    const Change zeroed = rerun(check, with_zeros);
    if (reversed.operand) {
        report(check, diagnostic, reversed, FAULT_RACE, race);
    } else if (zeroed.operand) {
        FaultKind kind = FAULT_RACE;
        g_autofree char *fault = find_poisoned_read(check, &kind);
        report(check, diagnostic, zeroed, kind, fault ? fault : race);
        rerun(check, with_zeros);
    }
    mark_written(check);
    EACH_OPERAND (check, operand)
        scan_for_nan(check, operand, diagnostic);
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

bool check_after(Check *check, BufferSet *buffer_set, const Job *job, Diagnostic *diagnostic,
                 GError **error) {
    if (job->kind == OPERATION_SWAP)
        check_swap(check, buffer_set, job, diagnostic);
    else if (job->kind == OPERATION_CLEAR || job->kind == OPERATION_WRITE)
        g_hash_table_remove(check->unwritten, job->buffer);
    if (job->kind != OPERATION_LAUNCH || diagnostic->text)
        return true;

    check->buffer_set = buffer_set;
    check->job = job;
    EACH_OPERAND (check, operand)
        if (operand->may_change && !(operand->first = buffer_read(operand->buffer, error)))
            return false;
    run_checks(check, diagnostic);
    EACH_OPERAND (check, operand) {
        if (operand->before)
            upload(check, operand, operand->first ? operand->first : operand->before, false);
        if (operand->unwritten && !memchr(operand->unwritten, 1, operand->buffer->size))
            g_hash_table_remove(check->unwritten, operand->buffer->declared);
    }
    g_array_set_size(check->operands, 0);
    if (!check->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&check->error));
    return false;
}
