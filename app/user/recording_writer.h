// Writes a recording, a launch at a time. Each launch's files are whole before the line that names
// them is written, so whatever has been written is a valid recording. docs/recordings.md has the
// format.
#ifndef USER_RECORDING_WRITER_H
#define USER_RECORDING_WRITER_H

#include "user/captured_launch.h"

typedef struct RecordingWriter RecordingWriter;

typedef struct {
    const char *folder; // It must be empty, or not exist.
    GStrv command;
    double max_bytes; // For the arrays.

    // A CUDA program's file, or NULL for OpenCL, whose launches bring their own source.
    const char *cuda_file;
    GStrv defines, include_folders; // For that file. Either may be NULL.
} RecordingPlan;

RecordingWriter *recording_create(const RecordingPlan *plan, GError **error);
void recording_writer_free(RecordingWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordingWriter, recording_writer_free)

// Adds a launch, with its number among the program's. Refuses one that would pass the limit.
bool recording_add_launch(RecordingWriter *writer, CapturedLaunch *launch, uint64_t number,
                          GError **error);

// Writes the last line. `note` says how the program or the recording ended early, or is NULL.
bool recording_finish(RecordingWriter *writer, const char *note, GError **error);

double recording_bytes(const RecordingWriter *writer);

// Returns the real paths of the source files that have been copied. The caller frees the list.
GStrv recording_original_files(const RecordingWriter *writer);

#endif
