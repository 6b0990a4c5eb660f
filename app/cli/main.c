// The program's entry point: it parses the options, and dispatches to a subcommand.
#include <errno.h>
#include <signal.h>

#include "base/fault.h"
#include "cli/built_ins.h"
#include "cli/interrupt.h"
#include "cli/json_output.h"
#include "cli/options.h"
#include "cli/serve.h"
#include "cli/subcommands.h"
#include "compile/program_build.h"
#include "device/opencl_drivers.h"
#include "user/preflight_worker.h"

static Status dispatch(const Options *options) {
    static const struct {
        const char *name;
        Status (*run)(const Options *options);
    } subcommands[] = {{"list", cli_list},       {"devices", cli_devices}, {"bench", cli_bench},
                       {"sweep", cli_sweep},     {"profile", cli_profile}, {"edit", cli_edit},
                       {"capture", cli_capture}, {"grade", cli_grade}};

    if (options->version) {
        puts("kernelscope " KERNELSCOPE_VERSION);
        return STATUS_DONE;
    }
    if (options->preflight)
        return preflight_worker(built_in_context(registry_new(), NULL), options->preflight,
                                options->device);
    if (options->serve)
        return cli_serve(options);
    for (size_t i = 0; options->words[0] && i < G_N_ELEMENTS(subcommands); i++)
        if (names_match(options->words[0], subcommands[i].name))
            return subcommands[i].run(options);
    if (options->words[0] && is_program_file(options->words[0]))
        return cli_program(options, false);
    return cli_run(options);
}

// A library may start threads as it loads, as OpenBLAS does, and a signal that reached one of those
// would end the program with its files unwritten. before_libraries() runs earlier still, so those
// threads start with the signals blocked.
static sigset_t inherited_mask;

static void before_libraries(void) {
    sigprocmask(SIG_BLOCK, NULL, &inherited_mask);
    interrupt_block();
}
__attribute__((used, section(".preinit_array"))) static void (*const preinit_hook)(void) =
    before_libraries;

int main(G_GNUC_UNUSED int argc, char **argv) {
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    signal(SIGXFSZ, SIG_IGN); // A file that may not grow is an ordinary write error.
    g_autoptr(GError) error = NULL;
    g_auto(Options) options = {0};
    const bool is_parsed = options_parse(&options, argv, &error);
    if (!is_parsed || g_strcmp0(options.words[0], "capture") != 0) // That runs another's program.
        opencl_prepare_environment();
    const bool prints_json = is_parsed && options.json && !options.version;
    if (prints_json)
        json_reserve_stdout();
    Status status = is_parsed ? dispatch(&options) : error_report(error);
    const bool is_written =
        prints_json ? json_finish(status) : fflush(stdout) == 0 && !ferror(stdout);
    if (!is_written && status == STATUS_DONE) {
        log_error("could not write to standard output: %s", g_strerror(errno));
        status = STATUS_FAILED;
    }
    return (int)status;
}
