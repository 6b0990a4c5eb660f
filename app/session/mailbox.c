#include "session/mailbox.h"

void message_free(Message *message) {
    g_clear_pointer(&message->command, command_free);
    g_clear_pointer(&message->request, client_request_free);
    g_free(message->text);
    g_free(message);
}

Mailbox mailbox_new(void (*wake)(void)) {
    return (Mailbox){g_async_queue_new_full((GDestroyNotify)message_free), wake};
}

void mailbox_clear(Mailbox *mailbox) {
    g_async_queue_unref(mailbox->queue);
}

void mailbox_send(const Mailbox *mailbox, Message message) {
    g_async_queue_push(mailbox->queue, g_memdup2(&message, sizeof message));
    if (mailbox->wake)
        mailbox->wake();
}

Message *mailbox_receive(const Mailbox *mailbox, double seconds) {
    if (isinf(seconds))
        return g_async_queue_pop(mailbox->queue);
    return seconds > 0 ? g_async_queue_timeout_pop(mailbox->queue, (guint64)(1e6 * seconds))
                       : g_async_queue_try_pop(mailbox->queue);
}
