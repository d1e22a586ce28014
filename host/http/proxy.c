#include "http/proxy.h"

#include <arpa/inet.h>
#include <glib.h>

enum { ADDRESS_BITS = 128, IPV4_BITS = 32, LAST_PORT = 65535 };

/* IPv4 addresses are held in their IPv6-mapped form. */
struct range {
    struct in6_addr address;
    int64_t bits;
};

struct proxies {
    struct range *ranges;
    size_t count;
};

static bool is_host_name(struct str name, const char *punctuation) {
    for (size_t i = 0; i < name.len; i++)
        if (!g_ascii_isalnum(name.data[i]) && name.data[i] != '.' &&
            (!name.data[i] || !strchr(punctuation, name.data[i])))
            return false;
    return name.len > 0;
}

static bool parse_port(struct str text, int *port) {
    int64_t number = 0;
    bool valid = !text.len || (http_parse_number(text, &number) && number <= LAST_PORT);
    *port = valid ? (int)number : 0;
    return valid;
}

bool authority_parse(struct str text, struct str *name, int *port) {
    struct str rest = text;
    if (!str_starts_with(text, STR("["))) {
        *name = str_split(&rest, ':');
        return is_host_name(*name, "-_~") && parse_port(rest, port);
    }
    struct str opened = str_split(&rest, ']');
    if (!rest.data || !is_host_name(str_slice(opened, 1, opened.len), ":%"))
        return false;
    *name = str_slice(text, 0, opened.len + 1);
    return !str_split(&rest, ':').len && parse_port(rest, port);
}

/* Returns how many bits the text spelt out, or 0. */
static int parse_address(const char *text, struct in6_addr *address) {
    *address = (struct in6_addr){.s6_addr = {[10] = 0xff, [11] = 0xff}};
    if (inet_pton(AF_INET, text, address->s6_addr + 12) == 1)
        return IPV4_BITS;
    return inet_pton(AF_INET6, text, address) == 1 ? ADDRESS_BITS : 0;
}

struct proxies *proxies_new(struct arena *arena, struct text_list ranges, struct error *err) {
    struct proxies *proxies = ARENA_NEW(arena, struct proxies);
    *proxies = (struct proxies){ARENA_ARRAY(arena, struct range, ranges.count), ranges.count};
    for (size_t i = 0; i < ranges.count; i++) {
        struct range *range = &proxies->ranges[i];
        struct str prefix = str_trim(str_from(ranges.items[i]));
        int width = parse_address(arena_cstr(arena, str_split(&prefix, '/')), &range->address);
        range->bits = width;
        if (!width || (prefix.data && !http_parse_number(prefix, &range->bits)) ||
            range->bits > width) {
            error_set(err, "trusted_proxies: \"%s\" is not an address or a range like 10.0.0.0/8",
                      ranges.items[i]);
            return NULL;
        }
        range->bits += ADDRESS_BITS - width;
    }
    return proxies;
}

static bool is_in_range(const struct in6_addr *address, const struct range *range) {
    size_t whole = (size_t)range->bits / 8, rest = (size_t)range->bits % 8;
    return memcmp(address, &range->address, whole) == 0 &&
           (!rest || (address->s6_addr[whole] ^ range->address.s6_addr[whole]) >> (8 - rest) == 0);
}

bool proxies_include(const struct proxies *proxies, const char *text) {
    struct in6_addr address;
    if (!proxies->count || !parse_address(text, &address))
        return false;
    for (size_t i = 0; i < proxies->count; i++)
        if (is_in_range(&address, &proxies->ranges[i]))
            return true;
    return false;
}

/* The items of all the headers with one name, the nearest proxy's last. */
static GArray *gather(struct arena *arena, struct http_fields headers, struct str name) {
    GArray *items = ARENA_OWN(arena, g_array_new(FALSE, FALSE, sizeof(struct str)), g_array_unref);
    for (size_t i = 0; i < headers.count; i++) {
        if (!str_equal_nocase(headers.items[i].name, name))
            continue;
        /* Quotes are not honoured: one that a client left open would swallow the proxy's item. */
        for (struct str rest = headers.items[i].value; rest.data;) {
            struct str item = str_trim(str_split(&rest, ','));
            if (item.len)
                g_array_append_val(items, item);
        }
    }
    return items;
}

/* The item that lies `hops` before the last, or the first if the list is shorter. */
static struct str hops_back(const GArray *items, size_t hops) {
    if (!items->len)
        return (struct str){0};
    return g_array_index(items, struct str, items->len - 1 - MIN(hops, items->len - 1));
}

/* Takes "192.0.2.1", "2001:db8::1", or either as a host with a port. */
static bool read_client(struct arena *arena, struct str text, struct forwarded *told) {
    struct str name;
    struct in6_addr unused;
    int port = 0;
    if (!authority_parse(text, &name, &port))
        name = text;
    else if (name.data[0] == '[')
        name = str_slice(name, 1, name.len - 1);
    const char *address = arena_cstr(arena, name);
    if (!parse_address(address, &unused))
        return false;
    told->address = address;
    told->client_port = port;
    return true;
}

/* Returns how many proxies there are behind the nearest one. */
static size_t find_client(const struct proxies *proxies, struct arena *arena, const GArray *hops,
                          bool with_parameters, struct forwarded *told) {
    for (size_t back = 0; back < hops->len; back++) {
        struct str hop = hops_back(hops, back);
        struct str client = with_parameters ? http_parameter(arena, hop, STR("for")) : hop;
        if (!read_client(arena, client, told) || !proxies_include(proxies, told->address) ||
            back + 1 == hops->len)
            return back;
    }
    return 0;
}

static const char *known_scheme(struct str text) {
    if (str_equal_nocase(text, STR("https")) || str_equal_nocase(text, STR("wss")))
        return "https";
    return str_equal_nocase(text, STR("http")) || str_equal_nocase(text, STR("ws")) ? "http" : NULL;
}

/* The two families are never mixed, since a proxy that writes one passes the other on from its
 * client. The X- family wins, as nearly all proxies write it. */
struct forwarded proxies_read_forwarded(const struct proxies *proxies, struct arena *arena,
                                        struct http_fields headers) {
    struct forwarded told = {0};
    const GArray *clients = gather(arena, headers, STR("X-Forwarded-For"));
    const GArray *schemes = gather(arena, headers, STR("X-Forwarded-Proto"));
    if (clients->len || schemes->len || !http_fields_get(headers, STR("Forwarded")).data) {
        size_t back = find_client(proxies, arena, clients, false, &told);
        told.scheme = known_scheme(hops_back(schemes, back));
        told.host = hops_back(gather(arena, headers, STR("X-Forwarded-Host")), back);
        parse_port(hops_back(gather(arena, headers, STR("X-Forwarded-Port")), back), &told.port);
    } else {
        const GArray *hops = gather(arena, headers, STR("Forwarded"));
        struct str hop = hops_back(hops, find_client(proxies, arena, hops, true, &told));
        told.scheme = known_scheme(http_parameter(arena, hop, STR("proto")));
        told.host = http_parameter(arena, hop, STR("host"));
    }
    return told;
}
