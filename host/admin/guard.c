#include "admin/guard.h"

#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "hostel/files.h"
#include "security/basic.h"

enum {
    TOKEN_BYTES = 24,
    FREE_GUESSES = 10,
    CLIENT_SLOTS = 1024, /* addresses that share a slot share a penalty, so memory is bounded */
};

struct guard {
    char *token;
    char *digest;
    bool own;
    GMutex lock;
    int64_t paid_until[CLIENT_SLOTS];
};

static char *make_token(const char *file, struct error *err) {
    uint8_t random[TOKEN_BYTES];
    if (getentropy(random, sizeof random) != 0) {
        error_set_errno(err, "cannot make the admin token");
        return NULL;
    }
    char *token =
        g_strdelimit(g_strdelimit(g_base64_encode(random, sizeof random), "+", 'x'), "/", 'y');
    g_autofree char *line = g_strconcat(token, "\n", NULL);
    g_autoptr(GError) failure = NULL;
    /* Not flushed, which would hold up the start: an empty file is made again. */
    if (g_file_set_contents_full(file, line, -1,
                                 G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                                 0600, &failure))
        return token;
    error_set(err, "%s", failure->message);
    g_free(token);
    return NULL;
}

static char *kept_token(const char *file, struct error *err) {
    g_autofree char *text = NULL;
    if (g_file_get_contents(file, &text, NULL, NULL) && *g_strstrip(text))
        return g_steal_pointer(&text);
    return tree_remove(file, err) ? make_token(file, err) : NULL;
}

/* Digests all have one length, so comparing them tells nothing of the token's. */
static char *digest_of(struct str token) {
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const uint8_t *)token.data, token.len);
}

struct guard *guard_new(const char *token, const char *file, struct error *err) {
    struct str given = str_trim(str_from(token));
    char *chosen = given.len ? g_strndup(given.data, given.len) : kept_token(file, err);
    if (!chosen)
        return NULL;
    struct guard *guard = g_new0(struct guard, 1);
    guard->token = chosen;
    guard->digest = digest_of(str_from(chosen));
    guard->own = given.len == 0;
    g_mutex_init(&guard->lock);
    return guard;
}

const char *guard_own_token(const struct guard *guard) {
    return guard->own ? guard->token : NULL;
}

static struct str offered_token(struct exchange *exchange, bool basic) {
    struct str credentials = exchange_header(exchange, STR("Authorization"));
    struct str scheme = str_split(&credentials, ' ');
    if (credentials.data && str_equal_nocase(scheme, STR("Bearer")))
        return str_trim(credentials);
    struct str password = basic ? basic_credentials(exchange) : (struct str){0};
    str_split(&password, ':');
    return password;
}

enum verdict guard_judge(struct guard *guard, struct exchange *exchange, bool basic) {
    struct str offered = offered_token(exchange, basic);
    if (!offered.data)
        return VERDICT_DENIED; /* no guess; and any web page can have a browser send this */
    g_autofree char *digest = digest_of(offered);
    guint slot = g_str_hash(exchange_origin(exchange)->remote_address) % CLIENT_SLOTS;
    int64_t now = g_get_monotonic_time();
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&guard->lock);
    if (guard->paid_until[slot] - now > FREE_GUESSES * GUESS_COST_US)
        return VERDICT_TOO_SOON;
    if (gnutls_memcmp(digest, guard->digest, strlen(digest)) == 0)
        return VERDICT_ADMITTED;
    guard->paid_until[slot] = MAX(guard->paid_until[slot], now) + GUESS_COST_US;
    return VERDICT_DENIED;
}
