#include "core/job.h"

enum { MAX_GROUP_DEPTH = 64 }; // CUDA's limit on a group's size along the third axis.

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

void fit_group(uint32_t group[3], uint32_t max_items) {
    for (int axis = 2; axis >= 0; axis--)
        while (group[axis] > 1 &&
               ((uint64_t)group[0] * group[1] * group[2] > max_items || group[2] > MAX_GROUP_DEPTH))
            group[axis] = group[axis] % 2 == 0 ? group[axis] / 2 : 1;
}
