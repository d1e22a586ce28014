/* protocol.h: the callbacks through which libmicrohttpd drives exchanges. */
#pragma once

#include "http/engine/loop.h"

/* A daemon with no thread of its own, on the loop's listener. */
struct MHD_Daemon *protocol_start_daemon(struct loop *loop, size_t connection_limit);
