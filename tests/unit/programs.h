// Builds kernels from a text, and runs them on buffers in main memory.
#ifndef TESTS_PROGRAMS_H
#define TESTS_PROGRAMS_H

#include "simt/launch.h"
#include "support.h"

// A `way` is a device's ID, or one of these, which run on simt with exactly that compiler.
#define BY_CLANG "clang"
#define BY_CLANG_AS_WRITTEN "clang, as written"
#define BY_NVRTC "NVRTC"
#define BY_NVRTC_AS_WRITTEN "NVRTC, as written"

// clang-format off
#define BY(test, way) CASE(test, "by " way, way)
#define BY_EVERY_COMPILER(test) \
    BY(test, BY_CLANG), BY(test, BY_CLANG_AS_WRITTEN), BY(test, BY_NVRTC), BY(test, BY_NVRTC_AS_WRITTEN)
// clang-format on

// Skips the test if this machine lacks the device or the compiler. Call it before allocating.
void way_or_skip(const char *way);

typedef struct {
    KsProgram declared;
    Source *source;
    Device *device;     // NULL unless the way is a device.
    SimtModule *module; // NULL if it is.
    AddressSpace *space;
    ThreadPool *pool; // A test may clear it, to run on one core.
} TestProgram;

// `name` tells the language by its ending. `define` is as for -D, or NULL. Only one program at a
// time can be on a device.
TestProgram *test_program_new(const char *way, const char *name, const char *text,
                              const char *define);
void test_program_free(TestProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestProgram, test_program_free)

typedef struct {
    void *bytes;
    size_t size;
} HostBuffer;
#define HOST_BUFFER(array) ((HostBuffer){array, sizeof(array)})

// A launch along x, whose arguments are all buffers. They end at the first that is empty.
typedef struct {
    const char *kernel;
    uint32_t groups, threads;
    HostBuffer buffers[4];
    uint32_t shared_bytes;
} TestLaunch;

// Runs a launch, which must succeed, and leaves the results in its buffers.
void test_program_run(const TestProgram *program, TestLaunch launch);

// Returns the plan of a launch on simt. `addresses` are its buffers', and `arguments` gets pointers
// to them.
LaunchPlan test_program_plan(const TestProgram *program, const TestLaunch *launch,
                             uint64_t *addresses, void **arguments);

// Returns the text of a file of tests/fixtures/simt, which is static.
const char *simt_fixture(const char *name);

#endif
