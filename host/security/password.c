#include "security/password.h"

#include <crypt.h>
#include <glib.h>
#include <gnutls/crypto.h>
#include <gnutls/gnutls.h>
#include <semaphore.h>
#include <unistd.h>

#include "hostel/parallel.h"

enum { PROOF_SIZE = 32 };

/* BASIC sends the password with every request, and a hash takes tens of milliseconds. So a right
 * password is remembered, as an HMAC under a key that exists only in this process. */
static struct {
    GMutex lock;
    GHashTable *proofs; /* by the hash that the password matched */
    uint8_t key[PROOF_SIZE];
    sem_t turns; /* a hash fills a core and megabytes, so a flood of guesses waits in line */
} checker;

static void *set_up(void *unused G_GNUC_UNUSED) {
    if (getentropy(checker.key, sizeof checker.key) != 0)
        abort();
    checker.proofs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    sem_init(&checker.turns, 0, (unsigned)MAX(parallel_width() / 2, 1));
    return NULL;
}

static char *run_crypt(const char *password, const char *setting) {
    g_autofree struct crypt_data *scratch = g_new0(struct crypt_data, 1);
    char *hash = g_strdup(crypt_rn(password, setting, scratch, sizeof *scratch));
    explicit_bzero(scratch, sizeof *scratch);
    return hash;
}

char *password_hash(const char *password, struct error *err) {
    char setting[CRYPT_GENSALT_OUTPUT_SIZE];
    char *hash = NULL;
    if (strlen(password) >= CRYPT_MAX_PASSPHRASE_SIZE)
        error_set(err, "a password may have at most %d bytes", CRYPT_MAX_PASSPHRASE_SIZE - 1);
    else if (!crypt_gensalt_rn(NULL, 0, NULL, 0, setting, sizeof setting) ||
             !(hash = run_crypt(password, setting)))
        error_set_errno(err, "cannot hash the password");
    return hash;
}

static bool hashes_to(const char *password, const char *expected) {
    while (sem_wait(&checker.turns) != 0)
        continue;
    g_autofree char *hash = run_crypt(password, expected);
    sem_post(&checker.turns);
    return hash && strlen(hash) == strlen(expected) &&
           gnutls_memcmp(hash, expected, strlen(hash)) == 0;
}

static bool was_right(const char *hash, const uint8_t *proof) {
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&checker.lock);
    const uint8_t *known = g_hash_table_lookup(checker.proofs, hash);
    return known && gnutls_memcmp(known, proof, PROOF_SIZE) == 0;
}

static bool is_right(const char *password, const char *hash) {
    uint8_t proof[PROOF_SIZE];
    if (gnutls_hmac_fast(GNUTLS_MAC_SHA256, checker.key, sizeof checker.key, password,
                         strlen(password), proof) != 0)
        return hashes_to(password, hash);
    if (was_right(hash, proof))
        return true;
    if (!hashes_to(password, hash))
        return false;
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&checker.lock);
    g_hash_table_replace(checker.proofs, g_strdup(hash), g_memdup2(proof, sizeof proof));
    return true;
}

const struct user_settings *users_find(const struct config *config, struct str name) {
    for (size_t i = 0; i < config->users.count; i++)
        if (str_equal(str_from(config->users.items[i].name), name))
            return &config->users.items[i];
    return NULL;
}

const struct user_settings *users_check(const struct config *config, struct str name,
                                        struct str password) {
    static GOnce once = G_ONCE_INIT;
    char text[CRYPT_MAX_PASSPHRASE_SIZE];
    if (!config->users.count || !password.data || password.len >= sizeof text ||
        memchr(password.data, 0, password.len))
        return NULL;
    g_once(&once, set_up, NULL);
    memcpy(text, password.data, password.len);
    text[password.len] = '\0';
    const struct user_settings *user = users_find(config, name);
    if (!user)
        hashes_to(text, config->users.items[0].password_hash);
    else if (!is_right(text, user->password_hash))
        user = NULL;
    explicit_bzero(text, sizeof text);
    return user;
}
