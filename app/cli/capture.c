// The `capture` subcommand runs a program, and records its launches in a folder.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for dladdr and memmem.
#include <dlfcn.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/fault.h"
#include "base/system.h"
#include "cli/capture_options.h"
#include "cli/subcommands.h"
#include "compile/program_build.h"
#include "user/deferred_signals.h"

#define LAYERS_VARIABLE "OPENCL_LAYERS"

static void prepend_to_variable(const char *name, const char *path) {
    const char *others = g_getenv(name);
    g_autofree char *all = g_strconcat(path, others && *others ? ":" : NULL, others, NULL);
    g_setenv(name, all, TRUE);
}

static bool loader_has_layers(const char *path) {
    g_autofree char *code = NULL;
    size_t size = 0;
    return path && g_file_get_contents(path, &code, &size, NULL) &&
           memmem(code, size, LAYERS_VARIABLE, strlen(LAYERS_VARIABLE));
}

// The CUDA Toolkit installs an OpenCL loader without layers, ahead of the distribution's. The
// program then gets the distribution's instead, which finds the same drivers.
static void choose_loader(const char *folder) {
    static const char distributions[] = OPENCL_LIBRARY_DIR "/libOpenCL.so.1";
    Dl_info usual = {0};
    dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &usual);
    g_autofree char *link = g_build_filename(folder, "libOpenCL.so.1", NULL);
    if (!loader_has_layers(usual.dli_fname) && loader_has_layers(distributions) &&
        symlink(distributions, link) == 0)
        prepend_to_variable("LD_LIBRARY_PATH", folder);
}

// PyOpenCL would load a cached binary, which has no source.
static bool install_layer(const CaptureServer *server, GError **error) {
    g_autofree char *path = g_build_filename(server->folder, "libkernelscope_layer.so", NULL);
    g_autoptr(GBytes) layer = embedded_bytes("layer/libkernelscope_layer.so");
    choose_loader(server->folder);
    prepend_to_variable(LAYERS_VARIABLE, path);
    g_setenv("PYOPENCL_NO_CACHE", "1", TRUE);
    return g_file_set_contents_full(path, g_bytes_get_data(layer, NULL),
                                    (gssize)g_bytes_get_size(layer), G_FILE_SET_CONTENTS_NONE, 0700,
                                    error);
}

static void announce(void *server) {
    signal(SIGXFSZ, SIG_DFL);
    capture_server_announce(server);
}

static int run_opencl_program(CaptureServer *server, GStrv command, GError **error) {
    GPid program = 0;
    if (!install_layer(server, error) ||
        !g_spawn_async(NULL, command, NULL,
                       G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                           G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                       announce, server, &program, error))
        return STATUS_FAILED;
    signals_forward_to(program);
    const int status = capture_server_run(server, program);
    signals_forward_to(0);
    if (WIFSIGNALED(status))
        log_error("the program was ended by a signal: %s", g_strsignal(WTERMSIG(status)));
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_AFTER_SIGNAL + WTERMSIG(status);
}

Status cli_capture(const Options *options) {
    g_autoptr(GError) error = NULL;
    char **command = options->words[1] ? options->words + 2 : NULL;
    command += command && *command && g_str_equal(*command, "--");
    if (!command || !*command || g_str_equal(options->words[1], "--")) {
        (void)refusal(&error, "name a folder and a command: kernelscope capture DIR -- ./program");
        return error_report(error);
    }
    if (is_program_file(*command))
        return cli_capture_program(options, options->words[1], command);
    CapturePlan plan = {{options->words[1], command}};
    g_autofree char *found = g_find_program_in_path(*command);
    if (!options_allow(options, "headless " CAPTURE_OPTIONS, SIZE_MAX, &error) ||
        !capture_options_read(options, &plan, &error) ||
        (!found && !refusal(&error, "there is no program '%s' to run", *command)))
        return error_report(error);
    signals_defer();
    g_autoptr(CaptureServer) server = capture_server_new(&plan, &error);
    const int status = server ? run_opencl_program(server, command, &error) : STATUS_FAILED;
    return error ? error_report(error) : capture_report(server, status);
}
