/* tls.h: a port's certificate, which is read again when its files change, and the sessions that
 * use it. A `struct tls` is safe on any thread; a session belongs to its loop. */
#pragma once

#include <microhttpd.h>

#include "hostel/error.h"
#include "hostel/str.h"
#include "http/exchange.h"

struct tls *tls_new(const char *certificate_path, const char *key_path, struct error *err);
void tls_free(struct tls *tls);

/* If the files are unusable, it says so in the log and keeps the certificate that it has. */
void tls_reload(struct tls *tls);

/* For MHD_OPTION_ARRAY. `tls` may be NULL. */
const struct MHD_OptionItem *tls_daemon_options(const struct tls *tls);

/* Gives a new connection the present certificate. */
struct tls_session *tls_session_open(struct tls *tls, struct MHD_Connection *handle, int64_t now);
void tls_session_close(struct tls_session *session);

void tls_session_describe(const struct tls_session *session, struct tls_facts *facts);

/* As much as goes without waiting. */
void tls_session_send(struct tls_session *session, struct str data);
