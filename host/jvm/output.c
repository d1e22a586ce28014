/* The natives of hostel.core.Log: whole records, and System.out and System.err cut into lines. */
#include "jvm/bridge.h"
#include "log/log.h"

enum { MAX_LINE = 64 << 10 };

/* What one app has written to each stream since its last line ended. */
struct unfinished {
    GString *out, *err;
};

static GMutex lock;
static GHashTable *unfinished_by_app; /* the host's is under "" */

static void JNICALL write_record(JNIEnv *env, jclass type, jint level, jstring app, jstring text) {
    (void)type;
    g_autofree char *name = jvm_strdup(env, app);
    struct str record = jvm_text(env, NULL, text);
    log_text(level, name, text ? record : STR("null"));
    g_free((char *)record.data);
}

static void end_line(const char *app, enum log_level level, GString *line) {
    if (line->len && line->str[line->len - 1] == '\r')
        line->len--;
    if (line->len)
        log_text(level, *app ? app : NULL, (struct str){line->str, line->len});
    g_string_truncate(line, 0);
}

static GString *unfinished_line(const char *app, enum log_level level) {
    struct unfinished *lines = g_hash_table_lookup(unfinished_by_app, app);
    if (!lines) {
        lines = g_new(struct unfinished, 1);
        *lines = (struct unfinished){g_string_new(NULL), g_string_new(NULL)};
        g_hash_table_insert(unfinished_by_app, g_strdup(app), lines);
    }
    return level == LOG_LEVEL_INFO ? lines->out : lines->err;
}

static void add_text(const char *app, enum log_level level, struct str rest) {
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&lock);
    GString *line = unfinished_line(app, level);
    while (rest.data) {
        struct str piece = str_split(&rest, '\n');
        g_string_append_len(line, piece.data, (gssize)piece.len);
        if (rest.data || line->len >= MAX_LINE)
            end_line(app, level, line);
    }
}

static void JNICALL write_stream(JNIEnv *env, jclass type, jint level, jstring app,
                                 jbyteArray bytes, jint offset, jint length) {
    (void)type;
    g_autofree char *name = jvm_strdup(env, app);
    char chunk[4096];
    for (jint size; length > 0; offset += size, length -= size) {
        size = MIN(length, (jint)sizeof chunk);
        (*env)->GetByteArrayRegion(env, bytes, offset, size, (jbyte *)chunk);
        add_text(name ? name : "", level, (struct str){chunk, size});
    }
}

static gboolean finish(void *app, void *value, void *wanted) {
    struct unfinished *lines = value;
    if (wanted && !g_str_equal(app, wanted))
        return false;
    end_line(app, LOG_LEVEL_INFO, lines->out);
    end_line(app, LOG_LEVEL_WARNING, lines->err);
    g_string_free(lines->out, true);
    g_string_free(lines->err, true);
    return true;
}

void output_flush(const char *app) {
    g_mutex_lock(&lock);
    g_hash_table_foreach_remove(unfinished_by_app, finish, (void *)app);
    g_mutex_unlock(&lock);
}

bool output_bind(JNIEnv *env, struct error *err) {
    static const JNINativeMethod natives[] = {
        JVM_NATIVE("write", "(ILjava/lang/String;Ljava/lang/String;)V", write_record),
        JVM_NATIVE("print", "(ILjava/lang/String;[BII)V", write_stream),
    };
    unfinished_by_app = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    jclass log = jvm_bind(env, "hostel/core/Log", natives, G_N_ELEMENTS(natives), err);
    if (!log)
        return false;
    (*env)->CallStaticVoidMethod(env, log,
                                 jvm_static_method(env, log, false, "takeStreams", "()V"));
    return jvm_check(env, err);
}
