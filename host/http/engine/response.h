/* response.h: hands an exchange's reply to the library. For the loop's thread, without the lock. */
#pragma once

#include "http/engine/state.h"

/* From the request callback, whose result it gives: queues the reply if it is due, and otherwise
 * suspends the connection until it is. */
enum MHD_Result response_queue(struct exchange *exchange);

/* From outside the library: queues the reply if it has ended, which saves one run. */
void response_queue_early(struct exchange *exchange);

/* From a callback, with the lock. exchange_publish resumes. */
void response_suspend(struct exchange *exchange, enum suspension reason);

/* These answer a request that is still arriving, after which the connection must be closed.
 * The first sends the handler's reply, if that has ended and is small. */
bool response_interrupt(struct exchange *exchange);
void response_interrupt_with(struct exchange *exchange, struct http_failure failure);
