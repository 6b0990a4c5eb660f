#include "cli/serve_startup.h"

#include "cli/built_ins.h"
#include "cli/interrupt.h"
#include "cli/serve_arrays.h"

// The sim gets a copy of the arrays, as later requests use the shared file for other things.
static bool read_arrays(ServedRun *served, GError **error) {
    Client *client = &served->client;
    json_auto_t *request = channel_receive(client->channel);
    g_autoptr(GBytes) shared = channel_map(client->channel, 0, error);
    if (!shared)
        return false;
    client->arrays = g_bytes_new(g_bytes_get_data(shared, NULL), g_bytes_get_size(shared));
    const char *name = request_text(request, "file");
    if (*name && !(served->file = kernel_file_new(served->startup.registry, name,
                                                  request_text(request, "source"), error)))
        return false;
    served->arrays = request_array_sim(request, client->arrays, served->file, error);
    return served->arrays != NULL;
}

static void *do_nothing(void *data) {
    return data;
}

// Of startup_open()'s work, an ArraySim needs no files, edits or recovery.
static bool open_arrays(ServedRun *served, const Options *options, GError **error) {
    Startup *startup = &served->startup;
    *startup = (Startup){options, .device = options->device};
    startup->secondary_reloaders = g_ptr_array_new();
    startup->user_code = user_code_new(&built_in_sims, NULL, NULL, NULL, NULL);
    interrupt_block();
    startup->registry = registry_new();
    user_code_set_up(startup->user_code, startup->registry, false);
    startup->debugger = debugger_new(startup->registry, CHECK_NOTHING);
    Options without_words = *options;
    without_words.words = (char *[]){NULL, NULL};
    if (!read_arrays(served, error) || !request_read(&startup->request, &without_words,
                                                     array_sim_declaration(served->arrays), error))
        return false;
    if (!options->headless &&
        !(startup->window = window_open(startup->request.window, false, do_nothing, NULL, error)))
        return false;
    startup->engine = engine_new(built_in_context(startup->registry, &startup->debugger->hooks),
                                 startup->request.scene, NULL, startup->device, error);
    return startup->engine != NULL;
}

// A headless run keeps every state for `rewind`, which is slow. So it keeps none unless asked to.
static bool allow_rewind(Request *request, const char *mebibytes, GError **error) {
    if (mebibytes && !parse_non_negative(mebibytes, "--rewind", &request->rewind_bytes, error))
        return false;
    request->rewind_bytes *= mebibytes ? 1 << 20 : 0;
    return true;
}

bool served_run_open(ServedRun *served, const Options *options, Supervisor *supervisor,
                     GError **error) {
    if (!(served->client.channel = channel_new(options->serve, error)))
        return false;
    channel_exit_with_client(served->client.channel);
    const bool ok = channel_is_for(served->client.channel, "arrays")
                        ? open_arrays(served, options, error)
                        : startup_open(&served->startup, options, supervisor, error);
    served->client.debugger = served->startup.debugger;
    return ok && allow_rewind(&served->startup.request, options->rewind, error);
}

void served_run_clear(ServedRun *served) {
    g_clear_pointer(&served->startup.engine, engine_free);
    g_clear_pointer(&served->startup.debugger, debugger_free);
    g_clear_pointer(&served->file, kernel_file_free);
    startup_clear(&served->startup);
    g_clear_pointer(&served->arrays, array_sim_free);
    g_clear_pointer(&served->client.arrays, g_bytes_unref);
    g_clear_pointer(&served->client.channel, channel_free);
}
