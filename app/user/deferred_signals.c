#include "user/deferred_signals.h"

#include <glib.h>
#include <signal.h>

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t latest, recipient;

// A terminal's Ctrl-C has reached the program too.
static void note(int number, siginfo_t *info, G_GNUC_UNUSED void *context) {
    latest = number;
    if (recipient > 0 && (number != SIGINT || info->si_code != SI_KERNEL))
        kill(recipient, number);
}

static void handle_with(const struct sigaction *action) {
    for (size_t i = 0; i < G_N_ELEMENTS(ending_signals); i++) {
        struct sigaction old;
        if (sigaction(ending_signals[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], action, NULL);
    }
}

void signals_defer(void) {
    handle_with(&(struct sigaction){.sa_sigaction = note, .sa_flags = SA_SIGINFO | SA_RESTART});
}

void signals_forward_to(pid_t program) {
    recipient = program;
    if (program > 0 && latest > 0)
        kill(program, latest);
}

int signals_deferred(void) {
    return latest;
}

int signals_restore(void) {
    handle_with(&(struct sigaction){.sa_handler = SIG_DFL});
    const int number = latest;
    latest = 0;
    return number;
}
