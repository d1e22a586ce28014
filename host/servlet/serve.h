/* serve.h: serves one request to one app. */
#pragma once

struct exchange;

/* The handler of an app's lane; `arg` is its `struct context`, which must outlive the lane's
 * drain. Maps the path and checks security. A static file that no filter or request listener
 * applies to is served wholly in C; anything else enters Java once. */
void servlet_serve(struct exchange *exchange, void *arg);
