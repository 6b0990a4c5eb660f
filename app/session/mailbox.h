// The messages between the engine's thread and the window's, and the two queues that carry them.
#ifndef SESSION_MAILBOX_H
#define SESSION_MAILBOX_H

#include "core/command.h"
#include "core/frame.h"
#include "core/window_state.h"

typedef enum {
    // In both directions.
    MESSAGE_FRAME,   // The window sends its frame, and gets it back filled in.
    MESSAGE_COMMAND, // The engine's thread waits for MESSAGE_RESUME after it has sent one.

    // To the window.
    MESSAGE_NOTICE, // Without a text, it only wakes the window.
    MESSAGE_WARNING,
    MESSAGE_LOG,      // For standard error alone. The next frame may show it too.
    MESSAGE_NEW_STOP, // A tour has moved on, so notices about its last stop no longer hold.
    MESSAGE_FINISHED, // The run takes no more steps, but still fills frames.

    // To the engine's thread.
    MESSAGE_RESUME,
    MESSAGE_STOP,
} MessageKind;

typedef struct {
    MessageKind kind;
    Frame *frame;     // Lent by the window.
    Command *command; // The message owns this and `text`.
    char *text;
    WindowState window_state; // The window sends this with every message.
} Message;

void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

// A queue of messages in one direction. Any thread may send to it.
typedef struct {
    GAsyncQueue *queue;
    void (*wake)(void); // Called after each message, on the sender's thread. Or NULL.
} Mailbox;

Mailbox mailbox_new(void (*wake)(void));
void mailbox_clear(Mailbox *mailbox);
void mailbox_send(const Mailbox *mailbox, Message message);

// Returns the next message, or NULL if none comes within `seconds`, which may be 0 or INFINITY.
Message *mailbox_receive(const Mailbox *mailbox, double seconds);

#endif
