// One launch as a program has sent it: see runtime/capture.h.
#ifndef USER_CAPTURED_LAUNCH_H
#define USER_CAPTURED_LAUNCH_H

#include "base/types.h"
#include "capture.h"

typedef struct {
    GBytes *bytes;
    char *name, *type;    // NULL if they are not known.
    uint64_t local_bytes; // 0 unless it points to local memory.
    GArray *pointers;     // Of KsCapturedPointer.
} CapturedArgument;

typedef struct {
    GBytes *before, *after; // `after` is NULL unless the launch has finished.
    char *variable;         // Its symbol if it is a variable, or NULL.

    // captured_launch_name() fills in these.
    char *name;
    KsType type; // Of the numbers that its elements are made of.
    uint32_t lanes;
} CapturedBuffer;

typedef struct {
    char *kernel, *device, *source, *options, *folder, *obstacle; // Any may be NULL.
    KsCapturedGrid grid;
    GArray *arguments; // Of CapturedArgument.
    GArray *buffers;   // Of CapturedBuffer.
    unsigned results;  // How many buffers have their `after`.
    bool has_started, has_finished, was_rejected;
} CapturedLaunch;

CapturedLaunch *captured_launch_new(void);
void captured_launch_free(CapturedLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CapturedLaunch, captured_launch_free)

// Takes in one field. Returns false if that makes no sense there.
bool captured_launch_add(CapturedLaunch *launch, uint64_t field, GBytes *bytes);

#define EACH_ARGUMENT(launch, argument) EACH_IN(CapturedArgument, (launch)->arguments, argument)
#define EACH_BUFFER(launch, buffer) EACH_IN(CapturedBuffer, (launch)->buffers, buffer)
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared.
#define EACH_IN(Type, array, item)                                                                \
    for (Type *item = (Type *)(array)->data; item && item < (Type *)(array)->data + (array)->len; \
         item++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
