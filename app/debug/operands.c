#include "debug/operands.h"

int operands_find(const Operands *operands, const KsBuffer *declared) {
    for (unsigned i = 0; i < operands->count; i++)
        if (operands->at[i].declared == declared)
            return (int)i;
    return -1;
}

bool operands_read(Operands *operands, BufferSet *buffer_set, const Job *job, GHashTable *unwritten,
                   GError **error) {
    *operands = (Operands){buffer_set, job};
    for (size_t i = 0; i < job->argument_count; i++) {
        const Buffer *buffer = buffer_set_find(buffer_set, job_buffer(job, i));
        if (!buffer || buffer->size == 0 || operands_find(operands, buffer->declared) >= 0)
            continue;
        const BufferOperand operand = {
            buffer->declared, buffer, job_may_change(job, buffer->declared),
            unwritten ? g_hash_table_lookup(unwritten, buffer->declared) : NULL,
            buffer_read(buffer, error)};
        if (!operand.before)
            return false;
        operands->at[operands->count++] = operand;
    }
    return true;
}

void operands_move(Operands *operands, BufferSet *buffer_set) {
    operands->buffer_set = buffer_set;
    EACH_OPERAND (operands, operand)
        operand->buffer = buffer_set_find(buffer_set, operand->declared);
}

bool operands_read_results(Operands *operands, GError **error) {
    EACH_OPERAND (operands, operand)
        if (operand->may_change && !(operand->after = buffer_read(operand->buffer, error)))
            return false;
    return true;
}

void operands_clear(Operands *operands) {
    EACH_OPERAND (operands, operand) {
        g_bytes_unref(operand->before);
        g_clear_pointer(&operand->after, g_bytes_unref);
    }
    *operands = (Operands){0};
}
