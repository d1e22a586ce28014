#include "admin/admin.h"

#include <netdb.h>
#include <netinet/in.h>

#include "admin/guard.h"
#include "admin/routes.h"

enum { THREADS = 64, QUEUED = 1000, DRAIN_MS = 1000, TURNS_WAITED = 8 };

static struct call call_of(struct exchange *exchange, struct admin *admin) {
    return (struct call){.admin = admin, .exchange = exchange, .arena = exchange_arena(exchange)};
}

/* A browser keeps a Basic login and sends it whichever page makes the request, an app's on the
 * other port included. It says who that is; over plain HTTP beyond loopback only its name is sure
 * to be there. Tools send neither. */
static bool comes_from_a_page(struct exchange *exchange) {
    struct str site = exchange_header(exchange, STR("Sec-Fetch-Site"));
    if (site.data)
        return !str_equal(site, STR("none")) && !str_equal(site, STR("same-origin"));
    return exchange_header(exchange, STR("Origin")).data ||
           exchange_header(exchange, STR("Referer")).data ||
           (str_starts_with(exchange_header(exchange, STR("User-Agent")), STR("Mozilla/")) &&
            exchange_header(exchange, STR("Accept-Language")).data);
}

static enum verdict judge(const struct call *call, const struct route *route) {
    enum access access = route ? route->access : ACCESS_TOKEN;
    if (access == ACCESS_OPEN)
        return VERDICT_ADMITTED;
    bool basic = access == ACCESS_TOKEN_OR_BASIC;
    if (basic && comes_from_a_page(call->exchange)) {
        call_fail(call, 403, "this path is for tools, and refuses requests that a web page makes");
        return VERDICT_DENIED;
    }
    enum verdict verdict = guard_judge(call->admin->guard, call->exchange, basic);
    if (verdict == VERDICT_DENIED) {
        exchange_set_header(call->exchange, STR("WWW-Authenticate"),
                            basic ? STR("Basic realm=\"hostel\"") : STR("Bearer realm=\"hostel\""));
        call_fail(call, 401, "the admin token is missing or wrong");
    }
    return verdict;
}

static void serve(struct exchange *exchange, void *admin) {
    struct call call = call_of(exchange, admin);
    g_autoptr(GString) allowed = g_string_new("");
    const struct route *route = route_find(&call, allowed);
    if (route) {
        route->endpoint(&call);
    } else if (allowed->len > 0) {
        exchange_set_header(exchange, STR("Allow"), str_from(allowed->str));
        call_fail(&call, 405, "this path takes %s", allowed->str);
    } else {
        call_fail(&call, 404, "there is no such path");
    }
}

static enum verdict judge_request(struct call *call) {
    g_autoptr(GString) allowed = g_string_new("");
    return judge(call, route_find(call, allowed));
}

static void refuse_for_now(const struct call *call) {
    exchange_set_header(call->exchange, STR("Retry-After"), STR("3"));
    call_fail(call, 429, "too many wrong tokens have come from this address");
}

/* In a lane of its own, so that guesses cannot use up the threads of probes and other clients. */
static void serve_in_turn(struct exchange *exchange, void *admin) {
    struct call call = call_of(exchange, admin);
    enum verdict verdict = VERDICT_TOO_SOON;
    for (int turn = 0; verdict == VERDICT_TOO_SOON && turn < TURNS_WAITED; turn++) {
        g_usleep(GUESS_COST_US);
        verdict = judge_request(&call);
    }
    if (verdict == VERDICT_ADMITTED)
        serve(exchange, admin);
    else if (verdict == VERDICT_TOO_SOON)
        refuse_for_now(&call);
}

/* A request without the token is turned away here, before any of its body is taken. */
static struct http_lane *admit(struct exchange *exchange, void *arg) {
    struct admin *admin = arg;
    exchange_set_header(exchange, STR("Cache-Control"), STR("no-store"));
    exchange_set_header(exchange, STR("X-Content-Type-Options"), STR("nosniff"));
    exchange_set_header(exchange, STR("Referrer-Policy"), STR("no-referrer"));
    exchange_set_header(
        exchange, STR("Content-Security-Policy"),
        STR("default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
            "connect-src 'self'; base-uri 'none'; form-action 'none'; "
            "frame-ancestors 'none'"));
    struct call call = call_of(exchange, admin);
    enum verdict verdict = judge_request(&call);
    if (verdict == VERDICT_ADMITTED)
        return http_lane_ref(admin->lane);
    if (verdict == VERDICT_TOO_SOON && !exchange_request(exchange)->has_body)
        return http_lane_ref(admin->waiting);
    if (verdict == VERDICT_TOO_SOON)
        refuse_for_now(&call);
    return NULL;
}

static struct http_lane *open_lane(struct admin *admin,
                                   void (*handler)(struct exchange *, void *)) {
    struct http_lane *lane = http_lane_new("admin", THREADS, QUEUED);
    http_lane_set_handler(lane, handler, admin);
    http_lane_release(lane);
    return lane;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static bool check_exposure(const struct admin_settings *settings, struct error *err) {
    const struct listener_settings *listener = &settings->listener;
    if (listener->tls_certificate || settings->allow_plain_remote)
        return true;
    struct addrinfo *addresses;
    int status = getaddrinfo(listener->address, NULL,
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
    if (status != 0)
        return error_set(err, "admin.address %s: %s", listener->address, gai_strerror(status));
    bool local = true;
    for (const struct addrinfo *address = addresses; address; address = address->ai_next)
        local &= is_loopback(address->ai_addr);
    freeaddrinfo(addresses);
    return local || error_set(err,
                              "admin.address %s would send the token over the network in the "
                              "clear; set admin.tls, or admin.allow_plain_remote: true",
                              listener->address);
}

struct admin *admin_start(struct deployer *deployer, const struct http_server *apps_server,
                          const char *token, struct error *err) {
    const struct config *config = deployer->config;
    g_autofree char *token_file = g_build_filename(deployer->work->path, "admin-token", NULL);
    struct guard *guard =
        check_exposure(&config->admin, err) ? guard_new(token, token_file, err) : NULL;
    if (!guard)
        return NULL;
    struct admin *admin = g_new0(struct admin, 1);
    admin->deployer = deployer;
    admin->apps_server = apps_server;
    admin->guard = guard;
    admin->settings = config->http;
    admin->settings.listener = config->admin.listener;
    admin->settings.loops = 1;
    admin->settings.access_log = NULL;
    admin->lane = open_lane(admin, serve);
    admin->waiting = open_lane(admin, serve_in_turn);
    struct http_server_options options = {.settings = &admin->settings,
                                          .limits = &config->limits,
                                          .spool_folder = deployer->work->tmp,
                                          .router = admit,
                                          .router_arg = admin};
    admin->server = http_server_start(&options, err);
    if (admin->server)
        return admin;
    error_prefix(err, "the admin port");
    return NULL;
}

void admin_set_ready(struct admin *admin, bool ready) {
    admin->ready = ready;
}

void admin_reopen(struct admin *admin) {
    http_server_reopen_log(admin->server);
}

void admin_stop(struct admin *admin) {
    http_server_drain(admin->server, DRAIN_MS);
    http_server_stop(admin->server);
}

char *admin_origin(const struct listener_settings *listener, int port) {
    bool any = g_strv_contains((const char *[]){"0.0.0.0", "::", NULL}, listener->address);
    return g_uri_join(G_URI_FLAGS_NONE, listener->tls_certificate ? "https" : "http", NULL,
                      any ? "localhost" : listener->address, port, "", NULL, NULL);
}

char *admin_link(const struct admin *admin, bool with_token) {
    g_autofree char *origin =
        admin_origin(&admin->settings.listener, http_server_port(admin->server));
    const char *token = with_token ? guard_own_token(admin->guard) : NULL;
    g_autofree char *escaped = g_uri_escape_string(token ? token : "", NULL, false);
    return g_strconcat(origin, token ? "/#token=" : "/", escaped, NULL);
}
