#include "deploy/shape.h"

#include "hostel/archive.h"
#include "hostel/files.h"

bool shape_detect_kind(const char *path, enum app_kind *kind, struct error *err) {
    struct archive *archive = archive_open(path, err);
    if (!archive)
        return error_rename(err, path, "the upload");
    size_t count;
    const struct archive_entry *entries = archive_entries(archive, &count);
    bool has_web_inf = false;
    bool has_jar_content = false;
    for (size_t i = 0; i < count && !has_web_inf; i++) {
        g_autofree char *name = g_ascii_strup(entries[i].name.data, (gssize)entries[i].name.len);
        bool is_resource = strstr(g_strdelimit(name, "\\", '/'), "META-INF/RESOURCES/");
        has_web_inf = !is_resource && strstr(name, "WEB-INF/");
        has_jar_content |= is_resource || g_str_has_suffix(name, ".CLASS");
    }
    archive_unref(archive);
    *kind = has_jar_content && !has_web_inf ? APP_JAR : APP_WAR;
    return count > 0 || error_set(err, "the archive is empty");
}

static bool has_web_inf(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "WEB-INF", NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool is_added_by_tools(const char *name) {
    return name[0] == '.' || strcmp(name, "META-INF") == 0 || strcmp(name, "__MACOSX") == 0;
}

bool shape_check_war(const char *root, struct error *err) {
    if (has_web_inf(root))
        return true;
    g_autoptr(GPtrArray) names = folder_list(root, err);
    if (!names)
        return false;
    for (guint i = names->len; i-- > 0;)
        if (is_added_by_tools(names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    g_autofree char *only = names->len == 1 ? g_build_filename(root, names->pdata[0], NULL) : NULL;
    return !only || !has_web_inf(only) ||
           error_set(err, "its WEB-INF is inside %s/; pack what is in that folder, not the folder",
                     (const char *)names->pdata[0]);
}
