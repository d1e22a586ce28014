#include "http/engine/site.h"

#include "http/engine/state.h"

struct site *site_ref(struct site *site) {
    reference_add(&site->references);
    return site;
}

void site_unref(struct site *site) {
    if (reference_drop(&site->references))
        arena_free(site->arena);
}
