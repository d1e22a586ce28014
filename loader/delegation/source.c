/* Turns a jar or a folder into its list of entries. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "delegation/internal.h"
#include "hostel/files.h"

#define VERSIONS "META-INF/versions/"

enum { FIRST_VERSIONED_RELEASE = 8 };

static struct entry entry_named(struct str name, bool is_directory) {
    return (struct entry){.name = name, .hash = name_hash(name), .is_directory = is_directory};
}

/* ---- Jars ---- */

static bool starts_nocase(struct str s, struct str prefix) {
    return s.len >= prefix.len && str_equal_nocase(str_slice(s, 0, prefix.len), prefix);
}

static bool is_signature_file(struct str name) {
    return str_equal_nocase(str_before_last(name, '/'), STR("META-INF")) &&
           str_equal_nocase(str_slice(name, name.len - 3, name.len), STR(".SF"));
}

/* Java finds the manifest and the signatures in any letter case. */
static bool read_meta_inf(struct draft *draft, struct error *err) {
    struct source *source = &draft->source;
    const struct archive_entry *manifest = NULL;
    size_t count;
    const struct archive_entry *stored = archive_entries(source->archive, &count);
    for (size_t i = 0; i < count; i++) {
        if (g_ascii_toupper(stored[i].name.data[0]) != 'M' ||
            !starts_nocase(stored[i].name, STR("META-INF/")))
            continue;
        if (str_equal_nocase(stored[i].name, STR(MANIFEST_PATH)))
            manifest = &stored[i];
        source->is_signed |= is_signature_file(stored[i].name);
    }
    if (!manifest)
        return true;
    if (manifest->size > MANIFEST_MAX_SIZE)
        return error_set(err, "%s: the manifest is larger than the limit of %d MiB", source->path,
                         MANIFEST_MAX_SIZE >> 20);
    g_autofree uint8_t *text = g_malloc(manifest->size + 1);
    if (!archive_read_into(source->archive, manifest, text, err))
        return false;
    source->manifest = manifest_parse(draft->arena, (struct bytes){text, manifest->size}, err);
    source->is_multi_release = manifest_is_true(source->manifest, "Multi-Release");
    return source->manifest || error_prefix(err, "%s", source->path);
}

/* For "META-INF/versions/11/a/B.class" gives 11 and "a/B.class". Otherwise 0. */
static int version_of(struct str name, struct str *plain) {
    if (!str_starts_with(name, STR(VERSIONS)))
        return 0;
    *plain = str_slice(name, strlen(VERSIONS), name.len);
    struct str digits = str_split(plain, '/');
    if (plain->len == 0 || digits.len > 3 || strspn(digits.data, "0123456789") != digits.len ||
        digits.data[0] == '0' || str_starts_with(*plain, STR("META-INF/")))
        return 0;
    return (int)g_ascii_strtoll(digits.data, NULL, 10);
}

/* Gives each name the newest versioned copy that this release can run. */
static void apply_versions(struct source *source, struct entry *entries, int release) {
    g_autoptr(GHashTable) by_name = g_hash_table_new(str_key_hash, str_key_equal);
    size_t count = source->entry_count;
    for (size_t i = 0; i < count; i++)
        g_hash_table_add(by_name, &entries[i]);
    for (size_t i = 0; i < count; i++) {
        struct str plain, ignored;
        int version = version_of(entries[i].name, &plain);
        if (version < FIRST_VERSIONED_RELEASE || version > release)
            continue;
        struct entry *entry = g_hash_table_lookup(by_name, &plain);
        if (!entry) {
            entry = &entries[source->entry_count++];
            *entry = entry_named(plain, entries[i].is_directory);
            g_hash_table_add(by_name, entry);
        } else if (entry->is_directory || entries[i].is_directory ||
                   version_of(entry->stored->name, &ignored) > version) {
            continue;
        }
        entry->stored = entries[i].stored;
    }
}

static void list_jar(struct draft *draft, struct str prefix, int release) {
    struct source *source = &draft->source;
    size_t count;
    const struct archive_entry *stored = archive_entries(source->archive, &count);
    size_t room = 0;
    for (size_t i = 0; i < count; i++)
        room += str_starts_with(stored[i].name, prefix) +
                (source->is_multi_release && str_starts_with(stored[i].name, STR(VERSIONS)));
    struct entry *entries = ARENA_ARRAY(draft->arena, struct entry, room);
    for (size_t i = 0; i < count; i++) {
        struct str name = stored[i].name;
        bool is_directory = str_ends_with(name, STR("/"));
        if (!str_starts_with(name, prefix) || name.len <= prefix.len + is_directory)
            continue;
        name = str_slice(name, prefix.len, name.len - is_directory);
        if (is_directory &&
            archive_find(source->archive, str_slice(stored[i].name, 0, stored[i].name.len - 1)))
            continue; /* a file of the same name wins, as in Java */
        struct entry *entry = &entries[source->entry_count++];
        *entry = entry_named(is_directory ? arena_copy(draft->arena, name) : name, is_directory);
        entry->stored = &stored[i];
    }
    if (room > source->entry_count && source->is_multi_release)
        apply_versions(source, entries, release);
    source->entries = entries;
}

static bool open_jar(struct draft *draft, const struct source_spec *spec, int release,
                     struct error *err) {
    struct source *source = &draft->source;
    source->kind = SOURCE_JAR;
    source->url = url_of_file(draft->arena, source->path);
    source->archive = spec->archive ? archive_ref(spec->archive) : archive_open(source->path, err);
    ARENA_OWN(draft->arena, source->archive, archive_unref);
    if (!source->archive || !read_meta_inf(draft, err))
        return false;
    source->is_multi_release &= !spec->prefix;
    list_jar(draft, spec->prefix ? str_from(spec->prefix) : STR(""), release);
    return true;
}

/* ---- Folders ---- */

struct walk {
    struct draft *draft;
    GArray *entries;
    GString *name;
    size_t limit;
};

/* The folders that are being listed, so that a link to one of them is not followed again. */
struct ancestor {
    const struct ancestor *outer;
    struct stat status;
};

static bool is_own_ancestor(const struct ancestor *folder) {
    for (const struct ancestor *outer = folder->outer; outer; outer = outer->outer)
        if (outer->status.st_ino == folder->status.st_ino &&
            outer->status.st_dev == folder->status.st_dev)
            return true;
    return false;
}

static unsigned char type_of(DIR *folder, const struct dirent *item) {
    struct stat status;
    if (item->d_type != DT_LNK && item->d_type != DT_UNKNOWN)
        return item->d_type;
    return fstatat(dirfd(folder), item->d_name, &status, 0) == 0 ? IFTODT(status.st_mode)
                                                                 : DT_UNKNOWN;
}

static bool walk_folder(struct walk *walk, int parent, const char *path,
                        const struct ancestor *outer) {
    int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder)
        return false;
    struct ancestor self = {.outer = outer};
    bool is_new = fstat(fd, &self.status) == 0 && !is_own_ancestor(&self);
    size_t start = walk->name->len;
    for (const struct dirent *item; is_new && (item = readdir(folder));) {
        unsigned char type = type_of(folder, item);
        if ((type != DT_REG && type != DT_DIR) || strcmp(item->d_name, ".") == 0 ||
            strcmp(item->d_name, "..") == 0)
            continue;
        if (walk->entries->len >= walk->limit) {
            walk->draft->is_partial = true;
            break;
        }
        GString *name = g_string_append(g_string_truncate(walk->name, start), item->d_name);
        struct entry entry = entry_named(
            arena_copy(walk->draft->arena, (struct str){name->str, name->len}), type == DT_DIR);
        g_array_append_val(walk->entries, entry);
        g_string_append_c(name, '/');
        if (type == DT_DIR && name->len < PATH_MAX)
            walk_folder(walk, fd, item->d_name, &self);
    }
    closedir(folder);
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const struct entry *)a)->name.data, ((const struct entry *)b)->name.data);
}

static bool read_manifest_file(struct draft *draft, const char *path, struct error *err) {
    struct bytes text;
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!file_read(draft->arena, path, MANIFEST_MAX_SIZE, &text, err))
        return false;
    draft->source.manifest = manifest_parse(draft->arena, text, err);
    return draft->source.manifest || error_prefix(err, "%s", path);
}

static bool open_folder(struct draft *draft, const struct source_spec *spec, size_t limit,
                        struct error *err) {
    struct source *source = &draft->source;
    source->kind = SOURCE_FOLDER;
    bool is_root = strcmp(source->path, "/") == 0;
    source->url =
        url_of_file(draft->arena, arena_printf(draft->arena, "%s/", is_root ? "" : source->path));
    g_autoptr(GString) name = g_string_new(NULL);
    GArray *entries =
        ARENA_OWN(draft->arena, g_array_new(FALSE, FALSE, sizeof(struct entry)), g_array_unref);
    struct walk walk = {draft, entries, name, limit};
    if (!walk_folder(&walk, AT_FDCWD, source->path, NULL) && errno != ENOENT)
        return error_set_errno(err, "cannot list %s", source->path);
    g_array_sort(entries, by_name); /* so that scans do not depend on the file system */
    source->entries = (const struct entry *)entries->data;
    source->entry_count = entries->len;
    return read_manifest_file(draft, spec->manifest, err);
}

/* ---- Either ---- */

static bool is_jar(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0)
        return !S_ISDIR(status.st_mode);
    return source_has_jar_suffix(path); /* a missing jar is an error, and a missing folder is not */
}

bool source_has_jar_suffix(const char *name) {
    const char *dot = strrchr(name, '.');
    return dot && g_ascii_strcasecmp(dot, ".jar") == 0;
}

bool source_open(struct draft *draft, const struct source_spec *spec, int release,
                 size_t folder_limit, struct error *err) {
    struct arena *arena = arena_new();
    const char *path = spec->archive
                           ? arena_strdup(arena, archive_label(spec->archive))
                           : arena_own(arena, g_canonicalize_filename(spec->path, NULL), g_free);
    const char *slash = strrchr(path, '/');
    *draft = (struct draft){.source = {.group = spec->group,
                                       .is_fragment = spec->is_fragment,
                                       .path = path,
                                       .name = slash ? slash + 1 : path},
                            .arena = arena};
    return spec->archive || is_jar(path) ? open_jar(draft, spec, release, err)
                                         : open_folder(draft, spec, folder_limit, err);
}
