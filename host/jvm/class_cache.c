#include "jvm/class_cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hostel/files.h"
#include "jvm/bridge.h"
#include "jvm/class_list.h"
#include "jvm/runtime.h"
#include "log/log.h"

enum {
    QUIET_MS = 5000,        /* with no class loaded, before the archive is looked at */
    MAX_POSTPONEMENTS = 24, /* so that a host that is never quiet gets one too */
    WORTH_ARCHIVING = 200,  /* app classes that the archive lacks */
};

/* With one of these the user is in charge of class-data sharing, or the JVM does without. */
static const char *const own_arrangements[] = {"-Xshare",
                                               "-XX:SharedArchiveFile",
                                               "-XX:ArchiveClassesAtExit",
                                               "-XX:+AutoCreateSharedArchive",
                                               "-XX:AOT",
                                               "--patch-module",
                                               "--limit-modules",
                                               "--upgrade-module-path",
                                               "-Xbootclasspath",
                                               "-Djava.class.path",
                                               "-Djava.system.class.loader",
                                               NULL};

/* These decide how objects are laid out, so the dump must have them too. */
static const char *const layout_options[] = {"-Xmx*",
                                             "-XX:MaxHeapSize=*",
                                             "-XX:MaxRAM*",
                                             "-XX:?Use*GC",
                                             "-XX:?UseCompressed*",
                                             "-XX:?UseCompactObjectHeaders",
                                             "-XX:ObjectAlignmentInBytes=*",
                                             "-XX:?CompactStrings",
                                             "-XX:?Unlock*VMOptions",
                                             "--add-modules=*"};

static struct {
    char *jdk_home;
    GPtrArray *layout;
    char *archive; /* under work/; NULL if none is kept */
    bool in_use;   /* the JVM was offered an archive */
    atomic_bool planned, busy;
    int postponements;
    uint64_t last_attempt; /* a digest of its app classes */
    GMutex lock;           /* guards the next two */
    pid_t dumper;
    bool stopped;
} cache;

static void stamp(GString *facts, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    g_string_append_printf(facts, "%s %ld %ld.%ld\n", path, (long)status.st_size,
                           (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

/* `layout` may be NULL. */
static char *archive_path(const char *folder, const char *jdk_home, const GPtrArray *layout) {
    g_autoptr(GString) facts = g_string_new(NULL);
    g_autofree char *library = g_build_filename(jdk_home, "lib/server/libjvm.so", NULL);
    stamp(facts, library);
    g_auto(GStrv) jars = runtime_class_path();
    for (char **jar = jars; *jar; jar++)
        stamp(facts, *jar);
    for (size_t i = 0; layout && i < layout->len; i++)
        g_string_append(facts, layout->pdata[i]);
    return g_strdup_printf("%s/%016" PRIx64 ".jsa", folder, str_hash(str_from(facts->str)));
}

static char *facade_archive(const char *jdk_home) {
    g_autofree char *folder = runtime_java_path("class-cache");
    return archive_path(folder, jdk_home, NULL);
}

static GPtrArray *layout_of(const GPtrArray *user_options) {
    GPtrArray *layout = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < user_options->len; i++)
        for (size_t j = 0; j < G_N_ELEMENTS(layout_options); j++)
            if (g_pattern_match_simple(layout_options[j], user_options->pdata[i]))
                g_ptr_array_add(layout, g_strdup(user_options->pdata[i]));
    return layout;
}

void class_cache_open(const char *jdk_home, const GPtrArray *user_options, const char *folder,
                      GPtrArray *options) {
    if (jvm_options_have(user_options, own_arrangements))
        return;
    cache.jdk_home = g_strdup(jdk_home);
    cache.layout = layout_of(user_options);
    /* The JVM takes a colon in the path for a list of two archives. */
    if (folder && !strchr(folder, ':'))
        cache.archive = archive_path(folder, jdk_home, cache.layout);
    bool has_own = cache.archive && access(cache.archive, R_OK) == 0;
    g_autofree char *chosen = has_own ? g_strdup(cache.archive) : facade_archive(jdk_home);
    cache.in_use = access(chosen, R_OK) == 0;
    if (!cache.in_use)
        return;
    g_ptr_array_add(options, g_strconcat("-XX:SharedArchiveFile=", chosen, NULL));
    /* An archive that does not fit costs only time, and is replaced. */
    g_ptr_array_add(options, g_strdup("-Xlog:cds*=off"));
    if (runtime_jdk_release(jdk_home) >= 25)
        g_ptr_array_add(options, g_strdup("-Xlog:aot*=off"));
}

/* --- Making an archive --- */

/* posix_spawn, since a fork would copy the page tables of the whole heap. */
static int spawn_in(const char *folder, char **argv, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "../dump.log",
                                     O_WRONLY | O_CREAT | O_TRUNC, 0644);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    int failure =
        posix_spawn(child, argv[0], &actions, NULL, argv, (char *[]){"LC_CTYPE=C.UTF-8", NULL});
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/* If memory runs out, the kernel is to end the dump rather than the host. */
static void volunteer_for_oom(pid_t child) {
    g_autofree char *path = g_strdup_printf("/proc/%d/oom_score_adj", child);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd >= 0) {
        dprintf(fd, "1000");
        close(fd);
    }
}

static bool run_dump(const char *scratch, char **argv, struct error *err) {
    pid_t child = 0;
    g_mutex_lock(&cache.lock);
    errno = cache.stopped ? ECANCELED : spawn_in(scratch, argv, &child);
    cache.dumper = child;
    g_mutex_unlock(&cache.lock);
    if (!child)
        return error_set_errno(err, "cannot run %s", argv[0]);
    volunteer_for_oom(child);
    /* It stays a zombie, and its id ours to signal, until `dumper` is cleared. */
    siginfo_t end = {0};
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &end, WEXITED | WNOWAIT));
    g_mutex_lock(&cache.lock);
    cache.dumper = 0;
    g_mutex_unlock(&cache.lock);
    waitpid(child, NULL, 0);
    g_autofree char *log = g_canonicalize_filename("../dump.log", scratch);
    return (end.si_code == CLD_EXITED && end.si_status == 0) ||
           error_set(err, "java -Xshare:dump failed; see %s", log);
}

static char **dump_command(const char *jdk_home, const GPtrArray *layout) {
    g_auto(GStrv) jars = runtime_class_path();
    g_autofree char *class_path = g_strjoinv(":", jars);
    g_autofree char *java = g_build_filename(jdk_home, "bin/java", NULL);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, java, "-Xshare:dump", "-XX:-UsePerfData",
                            "-XX:SharedClassListFile=list", "-XX:SharedArchiveFile=archive", "-cp",
                            class_path, NULL);
    for (size_t i = 0; layout && i < layout->len; i++)
        g_strv_builder_add(command, layout->pdata[i]);
    return g_strv_builder_end(command);
}

static bool fill_scratch(const char *scratch, const struct class_list *list, struct error *err) {
    if (!folder_make(scratch, err))
        return false;
    for (unsigned i = 0; i < list->sources->len; i++) {
        g_autofree char *link = g_strdup_printf("%s/%u", scratch, i);
        if (symlink(list->sources->pdata[i], link) != 0)
            return error_set_errno(err, "cannot make %s", link);
    }
    g_autofree char *path = g_build_filename(scratch, "list", NULL);
    return file_replace(path, bytes_from_str(str_from(list->text->str)), 0644, err);
}

/* A folder keeps one archive. A JVM that has mapped another is not disturbed by its removal. */
static void remove_others(const char *folder, const char *kept) {
    struct error ignored;
    g_autoptr(GPtrArray) names = folder_list(folder, &ignored);
    for (size_t i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        if (!g_str_equal(path, kept))
            tree_remove(path, &ignored);
    }
}

static bool make_archive(const char *archive, const char *jdk_home, const GPtrArray *layout,
                         struct class_list *list, struct error *err) {
    g_autofree char *folder = g_path_get_dirname(archive);
    g_autofree char *scratch = g_strdup_printf("%s/making-%d", folder, getpid());
    g_autofree char *made = g_build_filename(scratch, "archive", NULL);
    g_auto(GStrv) command = dump_command(jdk_home, layout);
    class_list_add_defaults(list, jdk_home);
    remove_others(folder, archive);
    bool done = fill_scratch(scratch, list, err) && run_dump(scratch, command, err) &&
                file_sync(made, err) &&
                (rename(made, archive) == 0 || error_set_errno(err, "cannot make %s", archive));
    struct error ignored;
    if (done)
        remove_others(folder, archive);
    else
        tree_remove(scratch, &ignored);
    return done;
}

bool class_cache_make_facade(const struct runtime *runtime, struct error *err) {
    g_autofree char *archive = facade_archive(runtime->jdk_home);
    if (access(archive, R_OK) == 0)
        return true;
    struct class_list *list = class_list_new();
    class_list_add_facade(list, runtime->system);
    bool done = make_archive(archive, runtime->jdk_home, NULL, list, err);
    class_list_free(list);
    return done;
}

/* --- Keeping the apps' archive up to date. A file beside it holds its classes' marks. --- */

static size_t count_missing(const GArray *marks) {
    g_autofree char *path = g_strconcat(cache.archive, ".marks", NULL);
    g_autofree char *known = NULL;
    size_t size = 0, missing = 0;
    g_file_get_contents(path, &known, &size, NULL);
    g_autoptr(GHashTable) set = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t at = 0; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t))
        g_hash_table_add(set, known + at);
    for (size_t i = 0; i < marks->len; i++)
        missing += !g_hash_table_contains(set, &g_array_index(marks, uint64_t, i));
    return missing;
}

static void review(JNIEnv *env);

static void *archive_apps(void *arg) {
    struct class_list *list = arg;
    struct error err;
    g_autofree char *path = g_strconcat(cache.archive, ".marks", NULL);
    struct bytes marks = {(uint8_t *)list->marks->data, list->marks->len * sizeof(uint64_t)};
    setpriority(PRIO_PROCESS, gettid(), 19); /* the process inherits this thread's */
    if (make_archive(cache.archive, cache.jdk_home, cache.layout, list, &err) &&
        file_replace(path, marks, 0644, &err))
        log_info(NULL, "class cache: saved %u app classes for the next start", list->marks->len);
    else if (!cache.stopped)
        log_warning(NULL, "class cache: %s", err.message);
    class_list_free(list);
    chore_after(QUIET_MS, review);
    return NULL;
}

static bool archive_was_mapped(void) {
    jvmtiEnv *tool = jvm_tool();
    char *mode = NULL;
    (*tool)->GetSystemProperty(tool, "java.vm.info", &mode);
    bool mapped = cache.in_use && mode && strstr(mode, "sharing");
    (*tool)->Deallocate(tool, (unsigned char *)mode);
    return mapped;
}

/* Whether this list is worth an attempt. The same one never gets a second. */
static bool take_attempt(const struct class_list *list) {
    uint64_t digest = 1;
    for (size_t i = 0; i < list->marks->len; i++)
        digest += g_array_index(list->marks, uint64_t, i);
    bool has_none = !cache.last_attempt && !archive_was_mapped();
    if (!list->text->len || digest == cache.last_attempt ||
        (!has_none && count_missing(list->marks) < WORTH_ARCHIVING))
        return false;
    cache.last_attempt = digest;
    return true;
}

static void review(JNIEnv *env) {
    if (atomic_exchange(&cache.busy, false) && ++cache.postponements < MAX_POSTPONEMENTS) {
        chore_after(QUIET_MS, review);
        return;
    }
    cache.postponements = 0;
    struct class_list *list = class_list_new();
    class_list_add_loaded(list, env);
    if (take_attempt(list)) {
        g_thread_unref(g_thread_new("class-cache", archive_apps, list));
        return;
    }
    class_list_free(list);
    cache.planned = false;
}

void class_cache_notice(void) {
    if (!cache.archive)
        return;
    if (cache.planned || atomic_exchange(&cache.planned, true))
        atomic_store_explicit(&cache.busy, true, memory_order_relaxed);
    else
        chore_after(QUIET_MS, review);
}

void class_cache_stop(void) {
    g_mutex_lock(&cache.lock);
    cache.stopped = true;
    if (cache.dumper)
        kill(cache.dumper, SIGKILL);
    g_mutex_unlock(&cache.lock);
}
