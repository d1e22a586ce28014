#include <inttypes.h>

#include "archive/internal.h"
#include "archive/zip_view.h"

enum { EXTENDED_TIME_FIELD = 0x5455 };

/* Info-ZIP's field has the real instant, and Java prefers it to the wall-clock time. */
static void read_time(zip_t *zip, const zip_stat_t *status, struct archive_entry *entry) {
    zip_uint16_t size = 0;
    const uint8_t *field = zip_file_extra_field_get_by_id(zip, status->index, EXTENDED_TIME_FIELD,
                                                          0, &size, ZIP_FL_CENTRAL);
    entry->time_is_utc = field && size >= 5 && (field[0] & 1);
    entry->time =
        (uint32_t)(entry->time_is_utc ? (time_t)layout_number(field + 1, 4) : status->mtime);
}

static bool list_entries(struct archive *archive, struct zip_view *view, struct error *err) {
    size_t count = (size_t)zip_get_num_entries(view->zip, 0);
    archive->entries = ARENA_ARRAY(archive->arena, struct archive_entry, count);
    struct bytes records = view->directory;
    for (size_t i = 0; i < count; i++) {
        struct archive_entry *entry = &archive->entries[archive->count++];
        zip_stat_t status;
        if (zip_stat_index(view->zip, i, ZIP_FL_ENC_GUESS, &status) != 0 ||
            !layout_next_offset(&records, &entry->offset) || entry->offset > archive->input->size)
            return error_set(err, "its zip directory is damaged at entry %zu", i + 1);
        entry->name = arena_copy(archive->arena, str_from(status.name));
        entry->offset += archive->layout.start;
        entry->size = status.size;
        entry->packed_size = status.comp_size;
        entry->crc = status.crc;
        entry->position = (uint32_t)i;
        entry->method = status.comp_method;
        entry->encrypted = status.encryption_method != ZIP_EM_NONE;
        read_time(view->zip, &status, entry);
    }
    return true;
}

/* Goes backwards, since Java takes the last entry of a name. */
static void index_entries(struct archive *archive) {
    archive->by_name = name_table_new(archive->arena, archive->count);
    size_t first = archive->count;
    for (size_t i = archive->count; i-- > 0;) {
        uint32_t hash = name_hash(archive->entries[i].name);
        if (name_table_get(&archive->by_name, archive->entries[i].name, hash))
            continue;
        archive->entries[--first] = archive->entries[i];
        name_table_put(&archive->by_name, &archive->entries[first], hash);
    }
    archive->entries += first;
    archive->count -= first;
}

static bool read_directory(struct archive *archive, uint64_t max_entries, struct error *err) {
    struct zip_view view;
    if (!layout_find(archive->input, &archive->layout, err))
        return false;
    if (archive->layout.entries > max_entries)
        return error_set(err, "it has %" PRIu64 " entries, more than the limit of %" PRIu64,
                         archive->layout.entries, max_entries);
    if (!zip_view_open(&view, archive->input, archive->layout, err))
        return false;
    bool ok = list_entries(archive, &view, err);
    zip_view_close(&view);
    if (ok)
        index_entries(archive);
    return ok;
}

/* Takes over the input and the arena. */
static struct archive *archive_new(struct arena *arena, struct input *input, uint64_t max_entries,
                                   struct error *err) {
    struct archive *archive = ARENA_NEW(arena, struct archive);
    g_atomic_ref_count_init(&archive->references);
    archive->arena = arena;
    archive->input = ARENA_OWN(arena, input, input_close);
    if (read_directory(archive, MIN(max_entries, ARCHIVE_MAX_ENTRIES), err))
        return archive;
    error_prefix(err, "%s", input->label);
    arena_free(arena);
    return NULL;
}

struct archive *archive_open_limited(const char *path, uint64_t max_entries, struct error *err) {
    struct input *input = input_open(path, err);
    return input ? archive_new(arena_new(), input, max_entries, err) : NULL;
}

struct archive *archive_open(const char *path, struct error *err) {
    return archive_open_limited(path, ARCHIVE_MAX_ENTRIES, err);
}

struct archive *archive_open_memory(struct bytes content, const char *label, struct error *err) {
    return archive_new(arena_new(), input_from_memory(content, label), ARCHIVE_MAX_ENTRIES, err);
}

struct archive *archive_open_nested(const struct archive *outer, const struct archive_entry *entry,
                                    struct error *err) {
    struct arena *arena = arena_new();
    struct bytes content;
    if (!archive_read(outer, entry, arena, &content, err)) {
        arena_free(arena);
        return NULL;
    }
    char *label = arena_printf(arena, "%s!/%s", archive_label(outer), entry->name.data);
    return archive_new(arena, input_from_memory(content, label), ARCHIVE_MAX_ENTRIES, err);
}

struct archive *archive_ref(struct archive *archive) {
    g_atomic_ref_count_inc(&archive->references);
    return archive;
}

void archive_unref(struct archive *archive) {
    if (archive && g_atomic_ref_count_dec(&archive->references))
        arena_free(archive->arena);
}

const char *archive_label(const struct archive *archive) {
    return archive->input->label;
}

const struct archive_entry *archive_entries(const struct archive *archive, size_t *count) {
    *count = archive->count;
    return archive->entries;
}

const struct archive_entry *archive_find(const struct archive *archive, struct str name) {
    return name_table_get(&archive->by_name, name, name_hash(name));
}

time_t archive_entry_time(const struct archive_entry *entry) {
    static GTimeZone *zone;
    if (entry->time_is_utc)
        return entry->time;
    if (g_once_init_enter(&zone))
        g_once_init_leave(&zone, g_time_zone_new_local());
    gint64 time = entry->time;
    int interval = g_time_zone_adjust_time(zone, G_TIME_TYPE_STANDARD, &time);
    return time - g_time_zone_get_offset(zone, interval);
}

bool archive_normalise_name(struct str name, char *buffer, struct str *out) {
    size_t length = 0;
    for (struct str rest = name; rest.data;) {
        struct str part = str_split(&rest, '/');
        if (str_equal(part, STR(".."))) {
            if (length == 0)
                return false;
            length = str_before_last((struct str){buffer, length}, '/').len;
        } else if (part.len > 0 && !str_equal(part, STR("."))) {
            if (length > 0)
                buffer[length++] = '/';
            memmove(buffer + length, part.data, part.len);
            length += part.len;
        }
    }
    buffer[length] = '\0';
    *out = (struct str){buffer, length};
    return true;
}
