/* tunnel.h: an upgraded connection, whose bytes pass through the exchange's two buffers. */
#pragma once

#include "http/engine/state.h"

/* The 101 response, which opens the tunnel once it has been sent. */
struct MHD_Response *tunnel_response(struct exchange *exchange);

/* With the lock, on any thread: moves what can be moved without waiting. */
void tunnel_pump(struct exchange *exchange);

/* On the loop's thread: gives the socket back to the library, if there is a tunnel. */
void tunnel_close(struct exchange *exchange);
