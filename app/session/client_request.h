// What another program, the client, asks of a run. A run that has a client takes steps only when a
// request asks for them, and a failure ends the request instead of the run.
#ifndef SESSION_CLIENT_REQUEST_H
#define SESSION_CLIENT_REQUEST_H

#include "core/command.h"
#include "debug/debugger.h"

typedef struct ClientRequest ClientRequest;

// It is called on the engine's thread, and may use the engine.
typedef void ClientCallback(ClientRequest *request, Engine *engine);

struct ClientRequest {
    // The runner goes through these in order. Each may be NULL or 0, except for `answer`.
    ClientCallback *begin; // If it sets `error`, the command and the steps are left out.
    Command *command;
    uint64_t steps; // It stops short of these at a failure, at the sim's end, or at a new request.
    Profiler *profiler; // Counts the launches of those steps.
    ClientCallback *answer;

    void *data; // The callbacks' own.
    GDestroyNotify free_data;

    // The runner fills in these before it calls `answer`. Each may be NULL.
    GError *error;  // The first failure, or the fault that a check has found.
    char *notice;   // The last thing that a command said.
    char *warnings; // One to a line.
};

// Frees a request that g_new() has allocated, and all that it points to.
void client_request_free(void *request);

#endif
