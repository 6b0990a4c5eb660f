#include "cli/serve.h"

#include "base/fault.h"
#include "cli/serve_launch.h"
#include "cli/startup.h"
#include "cli/subcommands.h"
#include "compile/program_build.h"

static Status run_launches(const void *channel, Supervisor *supervisor) {
    channel_exit_with_client(channel);
    serve_launches((Channel *)channel, supervisor);
    return STATUS_DONE;
}

// After a fork, this returns in both processes, and each reports. The child's report comes first.
Status cli_serve(const Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Channel) channel = channel_new(options->serve, &error);
    if (!channel)
        return error_report(error);
    Status status = STATUS_DONE;
    if (channel_is_for(channel, "launches")) {
        // Any sketch's name will do, to say that there is user code.
        status =
            supervise_if_needed(options, "kernel.cl", (SupervisorPlan){0}, run_launches, channel);
    } else if (options->words[0] && is_program_file(options->words[0])) {
        channel_exit_with_client(channel);
        Options for_program = *options;
        for_program.serve = channel_is_for(channel, "program") ? NULL : options->serve;
        status = cli_program(&for_program, false);
    } else {
        status = cli_run(options);
    }
    channel_report_exit(channel, status);
    return status;
}
