#include "cli/interrupt.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

#include "user/deferred_signals.h"

struct Interrupt {
    void (*end)(void *);
    void *data;
    pthread_t thread;
    atomic_bool ending;
};

static sigset_t ending_signals(void) {
    struct sigaction hangup;
    const bool ignores_hangups =
        sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    if (!ignores_hangups) // They are ignored under nohup.
        sigaddset(&signals, SIGHUP);
    return signals;
}

void interrupt_block(void) {
    sigset_t signals = ending_signals();
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void *watch(void *data) {
    // `timeout` signals a program twice in a row, and that is still one request.
    const gint64 debounce_microseconds = 200000;
    Interrupt *interrupt = data;
    const sigset_t signals = ending_signals();
    gint64 first = 0;
    int number = 0;
    while (sigwait(&signals, &number) == 0 && !interrupt->ending) {
        if (first == 0 && interrupt->end) {
            first = g_get_monotonic_time();
            interrupt->end(interrupt->data);
        } else if (!interrupt->end ||
                   (number != SIGHUP && g_get_monotonic_time() - first > debounce_microseconds)) {
            _exit(STATUS_AFTER_SIGNAL + number);
        }
    }
    return NULL;
}

Interrupt *interrupt_watch(void (*end)(void *), void *data) {
    Interrupt *interrupt = g_new0(Interrupt, 1);
    interrupt->end = end;
    interrupt->data = data;
    if (pthread_create(&interrupt->thread, NULL, watch, interrupt) != 0)
        g_clear_pointer(&interrupt, g_free);
    return interrupt;
}

void interrupt_free(Interrupt *interrupt) {
    interrupt->ending = true;
    pthread_kill(interrupt->thread, SIGINT);
    pthread_join(interrupt->thread, NULL);
    g_free(interrupt);
}
