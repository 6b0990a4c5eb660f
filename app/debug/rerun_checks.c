#include "debug/rerun_checks.h"

#include "core/job_queue.h"
#include "debug/guard_zones.h"

typedef struct {
    Operands *operands;
    double tolerance;
    GBytes *again[MAX_ARGUMENTS]; // Each operand after the latest rerun. NULL unless it may change.
    GError *error;
} Reruns;

// How a launch is run again: which poison is replaced by zeros, and in which order its items run.
typedef struct {
    uint32_t guard_zones, unwritten; // A bit for each operand.
    bool reverses;
} Rerun;

static void upload(Reruns *reruns, const BufferOperand *operand, GBytes *contents,
                   bool zeroes_unwritten) {
    const size_t size = operand->buffer->size;
    g_autofree uint8_t *bytes = g_memdup2(g_bytes_get_data(contents, NULL), size);
    for (size_t i = 0; zeroes_unwritten && operand->unwritten && i < size; i++)
        bytes[i] = operand->unwritten[i] ? 0 : bytes[i];
    if (!reruns->error)
        memory_transfer(OPERATION_WRITE, operand->buffer->memory, bytes, size, &reruns->error);
}

static void fill_guard_zones(Reruns *reruns, uint32_t operands, bool poisons) {
    for (unsigned i = 0; !reruns->error && i < reruns->operands->count; i++)
        if (operands >> i & 1)
            memory_fill_guard_zones(reruns->operands->at[i].buffer->memory, poisons,
                                    &reruns->error);
}

// Takes `again`, and returns it with the bytes that neither run wrote made equal to the first
// run's. Those are the bytes that stayed poison in one run and zero in the other.
static GBytes *without_unwritten(const BufferOperand *operand, GBytes *again) {
    size_t size = 0;
    uint8_t *bytes = g_bytes_unref_to_data(again, &size);
    const uint8_t *before = g_bytes_get_data(operand->before, NULL);
    const uint8_t *first = g_bytes_get_data(operand->after, NULL);
    for (size_t i = 0; i < size; i++)
        if (operand->unwritten[i] && first[i] == before[i] && bytes[i] == 0)
            bytes[i] = first[i];
    return g_bytes_new_take(bytes, size);
}

typedef struct {
    const BufferOperand *operand; // NULL if all came out as in the first run.
    size_t index;
    ShortString first, again;
} Change;

static Change change_in(const Reruns *reruns, const BufferOperand *operand, GBytes *again) {
    Values first = buffer_values(operand->buffer, operand->after);
    if (operand->buffer->declared->is_raw && type_is_float(first.type))
        first.type = first.type == KS_F32 ? KS_U32 : KS_U64;
    const Values other = {first.type, first.shape, g_bytes_get_data(again, NULL)};
    const Mismatch found = values_compare(first, other.data, reruns->tolerance, true);
    return found.count == 0 ? (Change){0}
                            : (Change){operand, found.first, values_text(first, found.first),
                                       values_text(other, found.first)};
}

static Change rerun(Reruns *reruns, Rerun how) {
    const Job *job = reruns->operands->job;
    const BufferOperand *operands = reruns->operands->at;
    for (unsigned i = 0; i < reruns->operands->count; i++)
        if (operands[i].may_change || operands[i].unwritten)
            upload(reruns, &operands[i], operands[i].before, how.unwritten >> i & 1);
    fill_guard_zones(reruns, how.guard_zones, false);
    g_autoptr(Queue) queue = queue_new((QueueOptions){.reverses = how.reverses});
    queue_launch(queue, &job->kernel, job->grid, job->arguments, job->argument_count, job->writes);
    if (!reruns->error)
        queue_drain(queue, reruns->operands->buffer_set, &reruns->error);
    fill_guard_zones(reruns, how.guard_zones, true);

    Change change = {0};
    for (unsigned i = 0; !reruns->error && i < reruns->operands->count; i++) {
        const BufferOperand *operand = &operands[i];
        g_clear_pointer(&reruns->again[i], g_bytes_unref);
        reruns->again[i] =
            operand->may_change ? buffer_read(operand->buffer, &reruns->error) : NULL;
        g_autoptr(GBytes) again = reruns->again[i] ? g_bytes_ref(reruns->again[i]) : NULL;
        if (again && operand->unwritten && how.unwritten >> i & 1)
            again = without_unwritten(operand, again);
        if (again && !change.operand && !operand->buffer->declared->is_unordered)
            change = change_in(reruns, operand, again);
    }
    return change;
}

static void report(const Reruns *reruns, Diagnostic *diagnostic, Change change, FaultKind kind,
                   const char *fault) {
    const Buffer *buffer = change.operand->buffer;
    g_autofree char *name = launch_name(reruns->operands->buffer_set, reruns->operands->job);
    diagnostic_set(diagnostic,
                   launch_fault(reruns->operands->buffer_set, reruns->operands->job, kind),
                   buffer->declared, change.index,
                   "%s %s: from the same start, %s%s came out as %s and then as %s", name, fault,
                   buffer->declared->name, shape_index_text(buffer->shape, change.index).text,
                   change.first.text, change.again.text);
}

// Whether zeros change the result every time, and poison never does. A read of poison shows in
// every run, whereas a race on a busy CPU shows only now and then.
static bool differs_consistently(Reruns *reruns, Rerun zeros) {
    enum { TRIES = 6 };
    for (int i = 0; i < TRIES; i++)
        if (!rerun(reruns, zeros).operand || rerun(reruns, (Rerun){0}).operand)
            return false;
    return true;
}

// Call this when zeros in place of poison have changed the result. Returns a description of the bad
// read and sets `kind`, or returns NULL if the change was due to a race.
static char *find_poisoned_read(Reruns *reruns, FaultKind *kind) {
    for (unsigned i = 0; i < reruns->operands->count; i++) {
        const BufferOperand *operand = &reruns->operands->at[i];
        const char *name = operand->buffer->declared->name;
        if (operand->unwritten && differs_consistently(reruns, (Rerun){.unwritten = 1U << i})) {
            *kind = FAULT_UNINITIALISED;
            return g_strdup_printf("reads scratch memory of '%s' that nothing has written", name);
        }
        if (differs_consistently(reruns, (Rerun){.guard_zones = 1U << i})) {
            *kind = FAULT_OUT_OF_BOUNDS;
            return g_strdup_printf("reads beyond the ends of '%s'", name);
        }
    }
    return NULL;
}

// Clears the flags of the bytes that the launch writes. Call it after a run with zeros in place of
// the poison.
static void mark_written(Reruns *reruns) {
    for (unsigned index = 0; index < reruns->operands->count; index++) {
        const BufferOperand *operand = &reruns->operands->at[index];
        if (!operand->unwritten || !reruns->again[index])
            continue;
        const uint8_t *before = g_bytes_get_data(operand->before, NULL);
        const uint8_t *first = g_bytes_get_data(operand->after, NULL);
        const uint8_t *again = g_bytes_get_data(reruns->again[index], NULL);
        for (size_t i = 0; i < operand->buffer->size; i++)
            operand->unwritten[i] &= first[i] == before[i] && again[i] == 0;
    }
}

bool rerun_check(Operands *operands, double tolerance, Diagnostic *diagnostic, GError **error) {
    static const char race[] = "has a race, as the order of its work items matters";
    Reruns reruns = {operands, tolerance};
    const Rerun with_zeros = {UINT32_MAX, UINT32_MAX};
    const Change reversed = rerun(&reruns, (Rerun){.reverses = true});
    const Change zeroed = rerun(&reruns, with_zeros);
    if (reversed.operand) {
        report(&reruns, diagnostic, reversed, FAULT_RACE, race);
    } else if (zeroed.operand) {
        FaultKind kind = FAULT_RACE;
        g_autofree char *fault = find_poisoned_read(&reruns, &kind);
        report(&reruns, diagnostic, zeroed, kind, fault ? fault : race);
        rerun(&reruns, with_zeros);
    }
    mark_written(&reruns);
    EACH_OPERAND (operands, operand) {
        if (operand->may_change || operand->unwritten)
            upload(&reruns, operand, operand->after ? operand->after : operand->before, false);
        g_clear_pointer(&reruns.again[operand - operands->at], g_bytes_unref);
    }
    if (reruns.error)
        g_propagate_error(error, reruns.error);
    return !reruns.error;
}
