/* The whole of the JDK through one table, from all cores at once. */
#include <criterion/criterion.h>

#include "classfile/samples.h"
#include "hostel/parallel.h"
#include "hostel/skim.h"
#include "hostel/verify.h"

struct survey {
    const struct loader *loader;
    struct class_table *table;
    GPtrArray *names;
    char *_Atomic complaint;
};

static void note_name(struct str name, struct jdk_class class G_GNUC_UNUSED, void *arg) {
    g_ptr_array_add(arg, arena_cstr(test_arena(), name));
}

static void judge(size_t item, size_t worker G_GNUC_UNUSED, void *arg) {
    struct survey *survey = arg;
    struct str name = str_from(survey->names->pdata[item]);
    const struct class_fault *fault;
    const struct loaded_class *class =
        class_table_load(survey->table, survey->loader, name, &fault);
    if (!class && str_equal(fault->absent, name))
        return; /* in a module that is not resolved by default */
    struct arena *arena = arena_new();
    struct class_skim skim;
    struct error err;
    if (class)
        fault = verify_bytecode(arena, class, class_lookup_for(class));
    if (fault)
        survey->complaint = g_strdup(fault->message);
    else if (!class_skim(arena, class->file->bytes, &skim, &err) || !str_equal(skim.name, name))
        survey->complaint = g_strdup_printf("the skim misreads %s", name.data);
    else if (class->super &&
             class->super != class_table_load(survey->table, class->loader, skim.super_name, NULL))
        survey->complaint = g_strdup_printf("the superclass of %s was loaded twice", name.data);
    arena_free(arena);
}

Test(jdk, every_class_loads_once_and_verifies) {
    const struct loader *loader = sample_loader();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    jdk_each_class(loader->jdk, note_name, names);
    cr_assert_gt(names->len, 10000);
    struct survey survey = {loader, class_table_new(jdk_release(loader->jdk)), names, NULL};
    parallel_for(names->len, judge, &survey);
    cr_assert_null(survey.complaint, "%s", survey.complaint);
    class_table_free(survey.table);
}
