#include "http/engine/tls.h"

#include <gnutls/abstract.h>
#include <gnutls/gnutls.h>
#include <sys/stat.h>

#include "hostel/files.h"
#include "http/engine/state.h"
#include "log/log.h"

enum { CHECK_EVERY = SECOND, LARGEST_PEM = 1024 * 1024 };

struct certificate {
    atomic_int references;
    gnutls_certificate_credentials_t credentials;
};

struct tls {
    char *certificate_path;
    char *key_path;
    pthread_mutex_t lock;
    struct certificate *certificate;
    char *stamp; /* of the files as they were last tried */
    int64_t check_due;
};

struct tls_session {
    gnutls_session_t session;
    struct certificate *certificate;
};

static void certificate_unref(struct certificate *certificate) {
    if (!certificate || !reference_drop(&certificate->references))
        return;
    gnutls_certificate_free_credentials(certificate->credentials);
    g_free(certificate);
}

static struct certificate *parse(struct bytes chain, struct bytes key, struct error *err) {
    struct certificate *certificate = g_new(struct certificate, 1);
    atomic_init(&certificate->references, 1);
    if (gnutls_certificate_allocate_credentials(&certificate->credentials) < 0)
        g_error("cannot allocate TLS credentials");
    int result = gnutls_certificate_set_x509_key_mem(
        certificate->credentials, &(gnutls_datum_t){(void *)chain.data, chain.len},
        &(gnutls_datum_t){(void *)key.data, key.len}, GNUTLS_X509_FMT_PEM);
    if (result >= 0)
        return certificate;
    bool encrypted = memmem(key.data, key.len, "ENCRYPTED", strlen("ENCRYPTED"));
    error_set(err, "%s", encrypted ? "the key has a passphrase" : gnutls_strerror(result));
    certificate_unref(certificate);
    return NULL;
}

static struct certificate *load(const struct tls *tls, struct error *err) {
    struct arena *arena = arena_new();
    struct bytes chain, key;
    struct certificate *certificate = NULL;
    if (file_read(arena, tls->certificate_path, LARGEST_PEM, &chain, err) &&
        file_read(arena, tls->key_path, LARGEST_PEM, &key, err)) {
        certificate = parse(chain, key, err);
        explicit_bzero((void *)key.data, key.len);
        if (!certificate)
            error_prefix(err, "%s and %s are not a PEM certificate and its key",
                         tls->certificate_path, tls->key_path);
    }
    arena_free(arena);
    return certificate;
}

/* Follows links, so that it changes when certbot or Kubernetes points them elsewhere. */
static char *stamp_of_files(const struct tls *tls) {
    const char *paths[] = {tls->certificate_path, tls->key_path};
    GString *stamp = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        struct stat file;
        if (stat(paths[i], &file) == 0)
            g_string_append_printf(stamp, "%ju %jd %jd.%ld,", (uintmax_t)file.st_ino,
                                   (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
                                   file.st_ctim.tv_nsec);
    }
    return g_string_free(stamp, FALSE);
}

struct tls *tls_new(const char *certificate_path, const char *key_path, struct error *err) {
    struct tls *tls = g_new(struct tls, 1);
    *tls = (struct tls){.certificate_path = g_strdup(certificate_path),
                        .key_path = g_strdup(key_path),
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    tls->stamp = stamp_of_files(tls);
    tls->certificate = load(tls, err);
    if (tls->certificate)
        return tls;
    tls_free(tls);
    return NULL;
}

void tls_free(struct tls *tls) {
    if (!tls)
        return;
    certificate_unref(tls->certificate);
    g_free(tls->certificate_path);
    g_free(tls->key_path);
    g_free(tls->stamp);
    g_free(tls);
}

static void reload_if_changed(struct tls *tls) {
    g_autofree char *old_stamp = tls->stamp;
    tls->stamp = stamp_of_files(tls);
    if (g_strcmp0(tls->stamp, old_stamp) == 0)
        return;
    struct error err = {0};
    struct certificate *renewed = load(tls, &err);
    if (!renewed) {
        log_warning(NULL, "keeping the present certificate: %s", err.message);
        return;
    }
    certificate_unref(tls->certificate);
    tls->certificate = renewed;
    log_info(NULL, "using the renewed certificate in %s", tls->certificate_path);
}

void tls_reload(struct tls *tls) {
    pthread_mutex_lock(&tls->lock);
    reload_if_changed(tls);
    pthread_mutex_unlock(&tls->lock);
}

/* The daemon wants a source of certificates, but each session is given its own. */
static int no_certificate(void) {
    return -1;
}

const struct MHD_OptionItem *tls_daemon_options(const struct tls *tls) {
    static const struct MHD_OptionItem options[] = {
        {MHD_OPTION_HTTPS_CERT_CALLBACK, 0, no_certificate},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };
    return tls ? options : &options[G_N_ELEMENTS(options) - 1];
}

struct tls_session *tls_session_open(struct tls *tls, struct MHD_Connection *handle, int64_t now) {
    struct tls_session *session = g_new(struct tls_session, 1);
    session->session =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session;
    pthread_mutex_lock(&tls->lock);
    if (now >= tls->check_due) {
        reload_if_changed(tls);
        tls->check_due = now + CHECK_EVERY;
    }
    session->certificate = tls->certificate;
    reference_add(&session->certificate->references);
    pthread_mutex_unlock(&tls->lock);
    gnutls_credentials_set(session->session, GNUTLS_CRD_CERTIFICATE,
                           session->certificate->credentials);
    return session;
}

void tls_session_close(struct tls_session *session) {
    if (!session)
        return;
    certificate_unref(session->certificate);
    g_free(session);
}

void tls_session_describe(const struct tls_session *session, struct tls_facts *facts) {
    gnutls_session_t tls = session->session;
    facts->cipher = gnutls_ciphersuite_get(tls);
    facts->protocol = gnutls_protocol_get_version(tls) == GNUTLS_TLS1_3 ? "TLSv1.3" : "TLSv1.2";
    facts->key_bits = (int)gnutls_cipher_get_key_size(gnutls_cipher_get(tls)) * 8;
    gnutls_datum_t id = {0};
    size_t room = sizeof facts->session_id;
    if (gnutls_session_get_id2(tls, &id) == GNUTLS_E_SUCCESS)
        gnutls_hex_encode(&id, facts->session_id, &room);
}

void tls_session_send(struct tls_session *session, struct str data) {
    while (data.len) {
        ssize_t count = gnutls_record_send(session->session, data.data, data.len);
        if (count <= 0)
            return;
        data = str_slice(data, (size_t)count, data.len);
    }
}
