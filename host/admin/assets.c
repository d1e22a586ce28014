#include "admin/assets.h"

static const char *media_type(const char *name) {
    static const char *const types[][2] = {
        {".html", "text/html;charset=utf-8"},
        {".css", "text/css;charset=utf-8"},
        {".js", "text/javascript;charset=utf-8"},
        {".svg", "image/svg+xml"},
        {".json", "application/json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(name, types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}

void assets_serve(const struct call *call) {
    const char *name = call->rest ? call->rest : "index.html";
    for (const struct asset *asset = assets; asset->name; asset++) {
        if (strcmp(asset->name, name) == 0) {
            exchange_set_header(call->exchange, STR("Content-Type"), str_from(media_type(name)));
            exchange_send(call->exchange,
                          (struct bytes){asset->data, (size_t)(asset->end - asset->data)});
            return;
        }
    }
    call_fail(call, 404, "there is no such file");
}
