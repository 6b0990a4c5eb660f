// A recording is the launches of a CUDA or OpenCL program, each with its source, its arguments, and
// its buffers before and after. This module reads and checks one. docs/recordings.md has the
// format.
#ifndef USER_RECORDING_H
#define USER_RECORDING_H

#include "base/types.h"

#define RECORDING_INDEX "launches.jsonl"
#define RECORDING_SOURCES "sources"
#define RECORDING_IS_FULL "its arrays would pass the limit of %s, which --limit sets"

enum { RECORDING_FORMAT = 1, MAX_RECORDED_LAUNCHES = 100000, MAX_RECORDED_BUFFERS = 4096 };

// The arrays of all launches that have one name, type and size share a buffer.
typedef struct {
    const char *name;          // As the kernel has it, with a number if another buffer has it too.
    const char *argument_name; // As the kernel has it.
    KsType type;
    size_t count;   // Of its elements.
    uint32_t lanes; // The numbers in each.
} RecordedBuffer;

typedef struct {
    const char *source; // A file's name, or NULL.
    GStrv defines, options;
    // What get_work_dim() must give, or 0 if the sizes of its launches imply that.
    unsigned work_dim;
} RecordedProgram;

// A buffer of one launch.
typedef struct {
    unsigned buffer;            // Its index in the recording.
    const char *before, *after; // Files. Equal names are the same pointer. `after` may be NULL.
    const char *variable;       // Or NULL.
} RecordedOperand;

typedef struct {
    unsigned argument, operand; // Indices in its launch.
    uint32_t byte;              // Where it is in the argument.
    int64_t offset;             // The byte of the buffer that it points to.
} RecordedPointer;

typedef struct {
    const char *name, *type;
    GBytes *bytes; // NULL if it points to local memory.
    uint32_t local_bytes;
} RecordedArgument;

typedef struct {
    uint64_t number; // Among all of the program's launches, from 1.
    const char *kernel, *device;
    const char *obstacle; // What it uses that a replay cannot, or NULL.
    unsigned program;     // Its index in the recording.
    KsGrid grid;          // The group is zeros if the driver chose it.
    GArray *arguments, *operands, *pointers;
} RecordedLaunch;

typedef struct {
    char *folder;
    bool is_cuda;
    const char *command; // Its first word.
    const char *note;    // How the program or the recording ended early, or NULL.
    GArray *launches, *buffers, *programs;
    GStringChunk *strings;
} Recording;

// Whether the path is a recording's folder or its index.
bool is_recording_path(const char *path);

// Returns the folder for such a path, for the caller to free.
char *recording_folder(const char *path);

// Whether a word is one of OpenCL's standard build options, which are all that a recording holds.
bool is_recordable_option(const char *word);

// Reads the index, and checks each array's header and size. A refusal names the damage.
Recording *recording_read(const char *folder, GError **error);
void recording_free(Recording *recording);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recording, recording_free)

// Reads the `size` bytes of an array's data.
bool recording_read_array(const Recording *recording, const char *file, void *data, size_t size,
                          GError **error);

// Returns the launch's use of the recording's buffer with that index, or NULL.
const RecordedOperand *recorded_launch_operand(const RecordedLaunch *launch, unsigned buffer);

static inline const RecordedLaunch *recorded_launch(const Recording *recording, size_t index) {
    return &g_array_index(recording->launches, RecordedLaunch, index);
}

static inline const RecordedOperand *recorded_operand(const RecordedLaunch *launch, size_t index) {
    return &g_array_index(launch->operands, RecordedOperand, index);
}

static inline const RecordedArgument *recorded_argument(const RecordedLaunch *launch,
                                                        size_t index) {
    return &g_array_index(launch->arguments, RecordedArgument, index);
}

static inline const RecordedBuffer *recorded_buffer(const Recording *recording, size_t index) {
    return &g_array_index(recording->buffers, RecordedBuffer, index);
}

#endif
