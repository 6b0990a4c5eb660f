// The messages between the engine's thread and the window's, and the queues that carry them.
#ifndef SESSION_MAILBOX_H
#define SESSION_MAILBOX_H

#include "core/command.h"
#include "core/frame.h"
#include "core/window_state.h"
#include "session/client_request.h"

typedef enum {
    // In both directions.
    MESSAGE_FRAME,   // The window sends its frame, and gets it back filled in.
    MESSAGE_COMMAND, // After sending a command, the engine's thread waits for MESSAGE_RESUME.

    // To the window.
    MESSAGE_NOTICE,   // Text for the window to show. Without a text, it only wakes the window.
    MESSAGE_WARNING,  // Text for both the window and standard error.
    MESSAGE_LOG,      // Text for standard error alone. The next frame may show it too.
    MESSAGE_NEW_STOP, // A tour has moved on, so notices about its last stop are out of date.
    MESSAGE_FINISHED, // The run takes no more steps, but still fills frames.

    // To the engine's thread.
    // The window has carried out the command that it was sent. In a run with a client, the text is
    // why that failed, if it did.
    MESSAGE_RESUME,
    MESSAGE_RESULT,  // What a command of the window's has to say, for the client.
    MESSAGE_REQUEST, // The client asks for something.
    MESSAGE_STOP,    // The thread is to end.
} MessageKind;

typedef struct {
    MessageKind kind;
    Frame *frame;             // Lent by the window, which owns it. Or NULL.
    Command *command;         // Owned by the message. Or NULL.
    char *text;               // Owned by the message. Or NULL.
    WindowState window_state; // The window sends this with every message.
    ClientRequest *request;   // Owned by the message. Or NULL.
} Message;

void message_free(Message *message);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

// A queue of messages in one direction. Any thread may send to it.
typedef struct {
    GAsyncQueue *queue;
    void (*wake)(void); // Called on the sender's thread after each message. Or NULL.
} Mailbox;

Mailbox mailbox_new(void (*wake)(void));

// Frees the queue, and any messages that are still in it.
void mailbox_clear(Mailbox *mailbox);

// Queues the message without waiting, and takes ownership of its command, text and request.
void mailbox_send(const Mailbox *mailbox, Message message);

// Returns the next message, for the caller to free. Returns NULL if none comes within `seconds`,
// which may be 0 or INFINITY.
Message *mailbox_receive(const Mailbox *mailbox, double seconds);

#endif
