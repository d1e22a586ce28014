/* statics.h: the default servlet. Deciding on a reply is apart from sending it, so that the same
 * rules hold on a bare exchange and behind filters, wrappers and dispatches. Safe on any thread. */
#pragma once

#include "webapp/webapp.h"

struct exchange;
struct mapping;

/* Answers a client's request and returns 0, leaving the exchange to be finished. Or it
 * returns an error status, with any headers that go with it set, for the caller's error page. */
int static_serve(const struct webapp *app, struct exchange *exchange,
                 const struct mapping *mapping);

/* The request headers that matter, in the order of static_condition_names. */
enum static_condition {
    STATIC_IF_MATCH,
    STATIC_IF_NONE_MATCH,
    STATIC_IF_MODIFIED_SINCE,
    STATIC_IF_UNMODIFIED_SINCE,
    STATIC_IF_RANGE,
    STATIC_RANGE,
    STATIC_CONDITIONS
};

extern const char *const static_condition_names[STATIC_CONDITIONS];

struct static_request {
    enum dispatch_type dispatch; /* an include or error page is sent whole, whatever is asked */
    struct str method;
    struct str path;                          /* servlet path and path info */
    struct str conditions[STATIC_CONDITIONS]; /* data is NULL where absent */
    bool no_ranges;                           /* the reply goes through a Writer */
    bool lists_folders;
    int64_t asked_at; /* leave it 0 if app code may have written the file since the request came */
};

struct static_reply {
    /* 200, 206 or 304; 302 for a folder named without its slash, to which the caller adds the
     * Location; from 400 up the caller sends an error. */
    int status;
    struct param headers[6]; /* all but the next two */
    size_t header_count;
    const char *content_type; /* NULL if unknown */
    int64_t content_length;   /* -1 if there is none to send; for a 304, that of the 200 */
    struct static_body *body; /* NULL if there is none, as for HEAD */
};

/* The reply lives in the arena, which also closes its file. */
void static_decide(const struct webapp *app, struct arena *arena,
                   const struct static_request *request, struct static_reply *reply);

/* The next bytes of the body: their count, 0 at its end, or -1 if the file cannot be read. */
ssize_t static_body_read(struct static_body *body, void *buffer, size_t size);
