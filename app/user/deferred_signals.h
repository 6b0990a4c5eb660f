// While a user's program is built and run, Ctrl-C, SIGTERM and SIGHUP are for that program. This
// process notes them and lives on, so that it can end the recording and remove its temporary files.
#ifndef USER_DEFERRED_SIGNALS_H
#define USER_DEFERRED_SIGNALS_H

#include <sys/types.h>

// A shell reports a process that a signal has ended with this status, plus the signal's number.
enum { STATUS_AFTER_SIGNAL = 128 };

// Starts to note the signals, apart from any that is ignored, as under nohup.
void signals_defer(void);

// Passes the signals on to that process, beginning with one that is noted already. 0 stops that.
void signals_forward_to(pid_t program);

// Returns the number of the latest signal, or 0.
int signals_deferred(void);

// Gives the signals their usual effect again, and forgets the latest. Returns its number, or 0.
int signals_restore(void);

#endif
