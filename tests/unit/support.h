// What the suites share. A helper that cannot do its job fails the test that called it.
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/built_ins.h"
#include "core/engine.h"

// A case for each backend, so that a missing one is a visible skip. The state is the device's ID.
// clang-format off
#define CASE(test, label, state) {#test " " label, test, NULL, NULL, (void *)(state)}
#define ON(test, id) CASE(test, "on " id, id)
#define ON_COMPILING_BACKENDS(test) ON(test, "cuda"), ON(test, "opencl")
#define ON_EVERY_BACKEND(test) ON_COMPILING_BACKENDS(test), ON(test, "cpu")
// clang-format on

// Both take an expression that passes `&error` on. It must succeed, or be refused with a message
// that holds `words`.
#define assert_works(call)                               \
    do {                                                 \
        GError *error = NULL;                            \
        const bool worked = (call);                      \
        check_worked(worked, error, __FILE__, __LINE__); \
    } while (0)
#define assert_refused(call, words)                              \
    do {                                                         \
        GError *error = NULL;                                    \
        const bool worked = (call);                              \
        check_refused(worked, error, words, __FILE__, __LINE__); \
    } while (0)
#define assert_near(value, expected, tolerance) \
    check_near(value, expected, tolerance, #value, __FILE__, __LINE__)

// The first two take the error.
void check_worked(bool worked, GError *error, const char *file, int line);
void check_refused(bool worked, GError *error, const char *words, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *what, const char *file,
                int line);

// One registry serves a whole suite, so that kernels are built once. Close it in the teardown.
DeviceRegistry *shared_registry(void);
int close_shared_registry(void **state);

// An engine's context with that registry and the built-in sims.
EngineContext shared_context(void);

const KsSim *built_in_sim(const char *name);

// Skips the test if there is no such device, so call it before allocating anything.
Device *device_or_skip(const char *id);

Scene *scene_with(const KsSim *sim, const char *settings);
Engine *start_scene(const Scene *scene, const char *device_id);
Engine *start_sim(const KsSim *sim, const char *device_id, const char *settings);
Engine *start_ising(const char *device_id, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Whether the device can run the rung itself.
bool runs_rung(const char *device_id, const KsRung *rung);

// A file in the temporary folder, which is removed with this. A size of -1 takes `contents` as
// text.
typedef char TempFile;
TempFile *temp_file(const char *extension, const void *contents, gssize size);
void temp_file_remove(TempFile *path);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TempFile, temp_file_remove)

// A scene that uses a file as its INPUT.
Scene *scene_with_input(const char *sim, const char *path, const char *settings);

void run_to_end(Engine *engine);
void take_steps(Engine *engine, unsigned count);
void change_settings(Engine *engine, const char *settings);
void move_to(Engine *engine, const char *device_id);

// Opens a checkpoint of the engine on a device, as a second engine.
Engine *save_and_resume(Engine *engine, const char *device_id);

// Advances as if the rung's kernels were so slow that only `items` work items fit a slice. An item
// counts as many times as its grid's effort.
void take_slice(Engine *engine, double items);

GBytes *read_buffer(Engine *engine, const KsBuffer *buffer);

// The step, every buffer that a checkpoint holds, and the observables, bit for bit.
void assert_same_state(Engine *a, Engine *b);

// A SourceReader whose context is an array of paths and texts in turn, which ends with NULL.
SourceReader read_from_list;
Source *source_of(const char *text);

#endif
