// A sim's INPUT: the matrix that the sim has made of it, a still, examples, or a video to play. Or
// the bytes kept of a parameter's file. Counted by references, and not changed once it has its
// values.
#ifndef ENGINE_INPUT_FILE_H
#define ENGINE_INPUT_FILE_H

#include "kernelscope/sim.h"
#include "media/video.h"

typedef struct {
    char *name; // Without its folder, and fit to show.
    size_t rows, columns;
    GBytes *values; // Of input_type(). NULL for a video.
    bool is_damaged;
    GStrv column_names, class_names; // Of examples. See KsExamples.
    GStrv spellings;                 // And see Examples. Both may be NULL.
    GBytes *row_spellings;

    char
        *path; // As typed, or a video's in full. NULL for a sample, and for what a checkpoint held.
    VideoInfo video;
    Video *_Atomic opened; // Kept for the first to play it, as a pipe can be opened only once.
} InputFile;

bool takes_input(const KsSim *sim);
KsType input_type(const KsSim *sim);

// The sim's `sample_still` or `sample_examples`, or NULL.
InputFile *input_file_of_sample(const KsSim *sim);

// Has the sim read a file, which may be a pipe.
InputFile *input_file_read(const KsSim *sim, const char *path, GError **error);

// The bytes of a file that the sim's `read` has read. Refuses it if it now has other values.
GBytes *input_file_read_again(const KsSim *sim, const InputFile *input, GError **error);

// As input_file_read(), for a parameter's file, whose values are one row of bytes.
InputFile *input_file_of_param(const KsSim *sim, const KsParam *param, const char *path,
                               GError **error);

// Refuses values that no reader would have given, as a checkpoint may have been edited.
bool input_file_check(const KsSim *sim, const InputFile *input, GError **error);

// With no path, the sample.
InputFile *input_file_of_video(const char *path, GError **error);

// The video at its first frame, for the caller to close.
Video *input_file_play(InputFile *input, GError **error);

// The caller sets the values.
InputFile *input_file_new(const char *name, size_t rows, size_t columns);
InputFile *input_file_ref(InputFile *input);
void input_file_unref(InputFile *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InputFile, input_file_unref)

#endif
