#include "core/job.h"

const KsBuffer *job_buffer(const Job *job, size_t argument) {
    const KsArgument *given = &job->arguments[argument];
    return given->type == KS_BUFFER ? *(const KsBuffer *const *)given->value : NULL;
}

bool job_may_change(const Job *job, const KsBuffer *buffer) {
    for (size_t i = 0; i < job->argument_count; i++)
        if (job->writes >> i & 1 && job_buffer(job, i) == buffer)
            return true;
    return job->kind != OPERATION_READ && (job->buffer == buffer || job->other == buffer);
}
