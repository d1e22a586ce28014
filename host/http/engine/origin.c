/* Works out who sent a request, and to what host. */
#include "http/engine/connection.h"
#include "http/engine/loop.h"

const struct http_origin *exchange_origin(struct exchange *exchange) {
    if (exchange->origin)
        return exchange->origin;
    const struct connection *connection = exchange->connection;
    const struct site *site = connection->loop->site;
    struct arena *arena = exchange->arena;
    struct forwarded told = {0};
    if (connection->from_proxy)
        told = proxies_read_forwarded(site->proxies, arena, exchange->request.headers);

    struct http_origin *origin = ARENA_NEW(arena, struct http_origin);
    bool secure = told.scheme ? strcmp(told.scheme, "https") == 0 : connection->tls != NULL;
    *origin = (struct http_origin){
        .secure = secure,
        .scheme_is_forwarded = told.scheme,
        .scheme = secure ? "https" : "http",
        .remote_address = told.address ? told.address : connection->remote_address,
        .remote_port = told.address ? told.client_port : connection->remote_port,
        .local_address = connection->local_address,
        .local_port = site->port,
        .tls = connection->tls_facts.cipher ? &connection->tls_facts : NULL,
        .connection_id = connection->id,
        .request_number = exchange->number,
    };
    struct str name;
    int port;
    if (authority_parse(told.host, &name, &port) ||
        authority_parse(exchange->authority, &name, &port)) {
        origin->server_name = arena_cstr(arena, name);
    } else {
        const char *address = connection->local_address;
        origin->server_name = strchr(address, ':') ? arena_printf(arena, "[%s]", address) : address;
        port = site->port;
    }
    origin->server_port = told.port ? told.port : port ? port : secure ? 443 : 80;
    return exchange->origin = origin;
}
