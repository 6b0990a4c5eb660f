#include "cli/serve_session.h"

#include <string.h>

#include "cli/built_ins.h"
#include "cli/json.h"
#include "cli/json_trace.h"
#include "cli/profile_output.h"
#include "cli/serve_arrays.h"

struct RequestReader {
    const Client *client;
    Runner *runner;
    GThread *thread;
};

// The `data` of a ClientRequest.
typedef struct {
    const Client *client;
    json_t *request;
} Exchange;

static void exchange_free(void *exchange) {
    json_decref(((Exchange *)exchange)->request);
    g_free(exchange);
}

static json_t *json_state(const Engine *engine, const Debugger *debugger) {
    const KsSim *sim = engine_sim(engine);
    json_t *buffers = json_array();
    for (size_t i = 0; i < sim->buffers_count; i++)
        json_array_append_new(buffers, json_text(sim->buffers[i]->name));
    return json_pack("{so ss sI sb sb so so so}", "sim", json_text(sim->name), "device",
                     engine_device(engine)->id, "step", (json_int_t)engine_steps(engine),
                     "finished", engine_has_ended(engine), "tracing",
                     tracer_is_open(&debugger->tracer), "params", json_settings(engine),
                     "observables", json_observables(engine), "buffers", buffers);
}

static json_t *json_buffer(const Buffer *buffer) {
    const KsBuffer *declared = buffer->declared;
    const KsShape stored = shape_as_stored(declared->type, buffer->shape);
    json_t *shape = json_array();
    for (size_t axis = 0; axis < stored.rank; axis++)
        json_array_append_new(shape, json_integer((json_int_t)stored.size[axis]));
    const StructLayout *layout = declared->is_raw ? buffer_layout(declared) : NULL;
    json_t *bits = declared->type == KS_BITS
                       ? json_integer((json_int_t)buffer->shape.size[stored.rank - 1])
                       : NULL;
    return json_pack("{ss so so? so?}", "type", type_numpy_name(declared->type), "shape", shape,
                     "bits_in_row", bits, "layout", layout ? json_layout(layout) : NULL);
}

static void read_buffer(const Exchange *exchange, Engine *engine, json_t *reply, GError **error) {
    const int index =
        buffer_find(engine_sim(engine), request_text(exchange->request, "buffer"), error);
    if (index < 0 || (engine_has_failed(engine) && !engine_reach_step_end(engine, error)))
        return;
    const Buffer *buffer = &engine_buffer_set(engine)->buffers[index];
    const size_t offset = MIN(request_size(exchange->request, "offset"), buffer->size);
    const size_t size = MIN(request_size(exchange->request, "size"), buffer->size - offset);
    g_autoptr(GBytes) shared = channel_map(exchange->client->channel, size, error);
    if (!shared)
        return;
    void *start = (void *)g_bytes_get_data(shared, NULL);
    if (buffer->memory)
        memory_transfer_at(OPERATION_READ, buffer->memory, offset, start, size, error);
    else
        memcpy(start, (const char *)buffer->host + offset, size);
    json_object_set_new(reply, "buffer", json_buffer(buffer));
}

static void answer(ClientRequest *request, Engine *engine) {
    const Exchange *exchange = request->data;
    const TraceReport *trace = &exchange->client->debugger->tracer.report;
    json_t *reply = json_pack("{so so so}", "state", json_state(engine, exchange->client->debugger),
                              "notice", json_text_or_null(request->notice), "warnings",
                              json_text_or_null(request->warnings));
    if (request_is(exchange->request, "read") && !request->error)
        read_buffer(exchange, engine, reply, &request->error);
    if (request_is(exchange->request, "trace") && trace->trace)
        json_object_set_new(reply, "trace", json_trace(trace));
    if (request->profiler)
        json_object_set_new(reply, "kernels", profile_print_kernels(request->profiler, true));
    channel_reply(exchange->client->channel, exchange->request, reply, request->error);
}

static void update_arrays(ClientRequest *request, G_GNUC_UNUSED Engine *engine) {
    const Client *client = ((const Exchange *)request->data)->client;
    size_t size = 0;
    void *arrays = (void *)g_bytes_get_data(client->arrays, &size);
    g_autoptr(GBytes) shared = channel_map(client->channel, size, &request->error);
    if (shared)
        memcpy(arrays, g_bytes_get_data(shared, NULL), size);
}

// Takes ownership of `json`.
static ClientRequest *request_from(const Client *client, json_t *json) {
    ClientRequest *request = g_new(ClientRequest, 1);
    *request = (ClientRequest){.answer = answer,
                               .data = g_memdup2(&(Exchange){client, json}, sizeof(Exchange)),
                               .free_data = exchange_free};
    if (request_is(json, "command")) {
        request->command =
            command_parse(&all_commands, request_text(json, "text"), &request->error);
    } else if (request_is(json, "step")) {
        request->steps = request_size(json, "steps");
        request->profiler = json_is_true(json_object_get(json, "profile")) ? profiler_new() : NULL;
    } else if (request_is(json, "update") && client->arrays) {
        request->begin = update_arrays;
        request->command = command_new(&all_commands, "restart", NULL, NULL);
    }
    return request;
}

static void *read_requests(void *data) {
    const RequestReader *reader = data;
    for (json_t *json; (json = channel_receive(reader->client->channel));)
        runner_send(reader->runner,
                    (Message){MESSAGE_REQUEST, .request = request_from(reader->client, json)});
    runner_send(reader->runner, (Message){MESSAGE_COMMAND, .command = command_new(
                                                               &all_commands, "quit", NULL, NULL)});
    return NULL;
}

RequestReader *request_reader_start(const Client *client, Runner *runner) {
    RequestReader *reader = g_new(RequestReader, 1);
    *reader = (RequestReader){client, runner};
    reader->thread = g_thread_new("requests", read_requests, reader);
    return reader;
}

void request_reader_stop(RequestReader *reader) {
    channel_stop_receiving(reader->client->channel);
    g_thread_join(reader->thread);
    g_free(reader);
}
