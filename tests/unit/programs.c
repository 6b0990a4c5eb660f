#include "programs.h"

#include <string.h>

#include "base/system.h"
#include "compile/clang_build.h"
#include "compile/nvrtc_build.h"
#include "simt/kernel_fault.h"

enum {
    MAX_BUFFERS = G_N_ELEMENTS(((TestLaunch *)NULL)->buffers),
    SHARED_LIMIT = 48 << 10,
    TIME_LIMIT = 300
};

static bool is_compiler(const char *way) {
    return g_str_has_prefix(way, BY_CLANG) || g_str_has_prefix(way, BY_NVRTC);
}

void way_or_skip(const char *way) {
    if (!is_compiler(way)) {
        device_or_skip(way);
        return;
    }
    char *compiler = g_str_has_prefix(way, BY_CLANG) ? clang_find() : nvrtc_ptx_compiler();
    const bool is_there = compiler != NULL;
    g_free(compiler);
    if (!is_there)
        skip();
}

static char *compile(const char *way, const Source *source, GError **error) {
    const bool as_written = strchr(way, ',') != NULL;
    g_autofree char *clang = clang_find();
    return g_str_has_prefix(way, BY_CLANG) ? clang_build(clang, source, as_written, error)
                                           : nvrtc_build_ptx(source, as_written, error);
}

TestProgram *test_program_new(const char *way, const char *name, const char *text,
                              const char *define) {
    TestProgram *program = g_new(TestProgram, 1);
    *program = (TestProgram){
        {name}, .space = address_space_new(2), .pool = thread_pool_new(thread_pool_size())};
    g_autofree char *whole =
        define ? g_strconcat("#define ", define, "\n#line 1\n", text, NULL) : g_strdup(text);
    g_autoptr(SourceSet) source_set = source_set_of_text(name, is_compiler(way) ? text : whole);
    assert_works(program->source = source_set_source(source_set, &program->declared, NULL, &error));
    if (is_compiler(way)) {
        if (define)
            source_define(program->source, define);
        g_autofree char *ptx = NULL;
        assert_works(ptx = compile(way, program->source, &error));
        assert_works(program->module =
                         simt_module_load(ptx, program->source, program->space, &error));
    } else {
        program->device = device_or_skip(way);
        registry_use_source_set(shared_registry(), source_set);
        assert_works(device_build(program->device, &program->declared, &error));
    }
    return program;
}

void test_program_free(TestProgram *program) {
    if (program->device)
        registry_use_source_set(shared_registry(), NULL);
    g_clear_pointer(&program->module, simt_module_free);
    g_clear_pointer(&program->pool, thread_pool_free);
    address_space_free(program->space);
    source_free(program->source);
    g_free(program);
}

static size_t buffer_count(const TestLaunch *launch) {
    size_t count = 0;
    while (count < MAX_BUFFERS && launch->buffers[count].size > 0)
        count++;
    return count;
}

LaunchPlan test_program_plan(const TestProgram *program, const TestLaunch *launch,
                             uint64_t *addresses, void **arguments) {
    static const size_t sizes[MAX_BUFFERS] = {8, 8, 8, 8};
    const Program *kernel = NULL;
    assert_works(kernel = simt_module_kernel(program->module, launch->kernel, &error));
    for (size_t i = 0; i < buffer_count(launch); i++)
        arguments[i] = &addresses[i];
    return (LaunchPlan){{program->module,
                         kernel,
                         source_find(program->source, launch->kernel),
                         {launch->groups, 1, 1},
                         {launch->threads, 1, 1},
                         launch->shared_bytes},
                        arguments,
                        sizes,
                        buffer_count(launch),
                        SHARED_LIMIT,
                        program->pool,
                        TIME_LIMIT};
}

static void run_on_simt(const TestProgram *program, const TestLaunch *wanted) {
    uint64_t addresses[MAX_BUFFERS] = {0};
    void *arguments[MAX_BUFFERS];
    for (size_t i = 0; i < buffer_count(wanted); i++)
        addresses[i] =
            address_space_map(program->space, (Region){.size = wanted->buffers[i].size,
                                                       .bytes = wanted->buffers[i].bytes});
    const LaunchPlan plan = test_program_plan(program, wanted, addresses, arguments);
    g_autoptr(Launch) launch = NULL;
    assert_works(launch = launch_new(&plan, &error));
    assert_works(
        (launch_run(launch, (GroupList){.size = {wanted->groups, 1, 1}, .count = wanted->groups}) &&
         launch_finish(launch)) ||
        kernel_fault_to_error(&launch_outcome(launch)->fault, launch_grid(launch), &error));
    for (size_t i = 0; i < buffer_count(wanted); i++)
        address_space_unmap(program->space, addresses[i]);
}

static void run_on_device(const TestProgram *program, const TestLaunch *wanted) {
    Operation launch = {OPERATION_LAUNCH,
                        .items = {{0},
                                  {wanted->groups * wanted->threads, 1, 1},
                                  {wanted->threads, 1, 1},
                                  {wanted->groups, 1, 1}},
                        .shared_bytes = wanted->shared_bytes};
    assert_works(launch.kernel = device_kernel(
                     program->device, &(KsKernel){&program->declared, wanted->kernel}, &error));
    Memory *memories[MAX_BUFFERS];
    const size_t count = buffer_count(wanted);
    for (size_t i = 0; i < count; i++) {
        const HostBuffer buffer = wanted->buffers[i];
        assert_works(memories[i] = memory_new(program->device, buffer.size, &error));
        assert_works(
            memory_transfer(OPERATION_WRITE, memories[i], buffer.bytes, buffer.size, &error));
        launch.arguments[i] = &memories[i]->handle;
        launch.sizes[i] = sizeof memories[i]->handle;
    }
    assert_works(device_submit(program->device, &launch, &error) &&
                 device_finish(program->device, NULL, &error));
    for (size_t i = 0; i < count; i++) {
        assert_works(memory_transfer(OPERATION_READ, memories[i], wanted->buffers[i].bytes,
                                     wanted->buffers[i].size, &error));
        memory_free(memories[i]);
    }
}

void test_program_run(const TestProgram *program, TestLaunch launch) {
    if (program->device)
        run_on_device(program, &launch);
    else
        run_on_simt(program, &launch);
}

const char *simt_fixture(const char *name) {
    g_autofree char *path = g_strconcat("simt/", name, NULL);
    assert_non_null(embedded_text(path));
    return embedded_text(path);
}
