/* JVMTI walks the heap in no useful order. So one pass numbers the objects with tags and copies
 * the references into a graph, and a breadth-first search of that finds the path. */
#include "jvm/heap_path.h"

#include "jvm/bridge.h"

/* At some 100 bytes an object, with the JVM's own table of tags. */
enum { MAX_OBJECTS = 20 * 1000 * 1000, MAX_EDGES = 4 * MAX_OBJECTS };

enum { ROOTS = 0, TARGET = 1, NO_EDGE = 0 };

enum strength { STRONG, SOFT, WEAK };

struct node {
    uint32_t first_edge;
    uint32_t reached_by; /* an edge, once the search has come here */
};

struct edge {
    uint32_t from, to, next;
    uint32_t detail; /* a field's or element's index; for a stack's root, the thread's node */
    uint8_t kind;    /* jvmtiHeapReferenceKind */
    uint8_t strength;
};

/* Where a subclass of Reference has the fields that do not hold strongly. */
struct reference_class {
    jint referent, discovered;
    enum strength strength;
};

struct graph {
    JNIEnv *env;
    jvmtiEnv *tool;
    GArray *nodes, *edges;
    GHashTable *reference_classes; /* by node */
    jclass reference, soft_reference;
    bool too_large;
};

#define NODE(graph, i) g_array_index((graph)->nodes, struct node, i)
#define EDGE(graph, i) g_array_index((graph)->edges, struct edge, i)

static uint32_t add_node(struct graph *graph) {
    g_array_set_size(graph->nodes, graph->nodes->len + 1);
    return graph->nodes->len - 1;
}

/* --- JVMTI numbers a class's fields: those of all its interfaces, then from Object down. --- */

static void add_own_fields(struct graph *graph, jclass type, GPtrArray *names) {
    jvmtiEnv *tool = graph->tool;
    jint count;
    jfieldID *fields;
    if ((*tool)->GetClassFields(tool, type, &count, &fields))
        return;
    for (jint i = 0; i < count; i++) {
        char *name = NULL;
        (*tool)->GetFieldName(tool, type, fields[i], &name, NULL, NULL);
        g_ptr_array_add(names, g_strdup(name ? name : "?"));
        (*tool)->Deallocate(tool, (unsigned char *)name);
    }
    (*tool)->Deallocate(tool, (unsigned char *)fields);
}

static void add_interface_fields(struct graph *graph, jclass type, GPtrArray *seen,
                                 GPtrArray *names) {
    JNIEnv *env = graph->env;
    jint count;
    jclass *interfaces;
    if ((*graph->tool)->GetImplementedInterfaces(graph->tool, type, &count, &interfaces))
        return;
    for (jint i = 0; i < count; i++) {
        size_t known = 0;
        while (known < seen->len && !(*env)->IsSameObject(env, seen->pdata[known], interfaces[i]))
            known++;
        if (known < seen->len)
            continue;
        g_ptr_array_add(seen, interfaces[i]);
        add_own_fields(graph, interfaces[i], names);
        add_interface_fields(graph, interfaces[i], seen, names);
    }
    (*graph->tool)->Deallocate(graph->tool, (unsigned char *)interfaces);
}

static void add_fields(struct graph *graph, jclass type, GPtrArray *seen, GPtrArray *names) {
    if (!type)
        return;
    add_interface_fields(graph, type, seen, names);
    add_fields(graph, (*graph->env)->GetSuperclass(graph->env, type), seen, names);
    add_own_fields(graph, type, names);
}

static GPtrArray *field_names(struct graph *graph, jclass type) {
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    (*graph->env)->PushLocalFrame(graph->env, 256);
    add_fields(graph, type, seen, names);
    (*graph->env)->PopLocalFrame(graph->env, NULL);
    return names;
}

/* --- Copying the heap --- */

static void note_class(JNIEnv *env, jclass type, jobject loader, void *arg) {
    (void)loader;
    struct graph *graph = arg;
    if (!(*env)->IsAssignableFrom(env, type, graph->reference))
        return;
    g_autoptr(GPtrArray) names = field_names(graph, type);
    guint referent, discovered;
    if (!g_ptr_array_find_with_equal_func(names, "referent", g_str_equal, &referent) ||
        !g_ptr_array_find_with_equal_func(names, "discovered", g_str_equal, &discovered))
        return;
    struct reference_class fields = {
        (jint)referent, (jint)discovered,
        (*env)->IsAssignableFrom(env, type, graph->soft_reference) ? SOFT : WEAK};
    uint32_t node = add_node(graph);
    (*graph->tool)->SetTag(graph->tool, type, node);
    g_hash_table_insert(graph->reference_classes, GUINT_TO_POINTER(node),
                        g_memdup2(&fields, sizeof fields));
}

/* A stack's roots name their thread by its tag, so it needs one before the walk. */
static void note_threads(struct graph *graph) {
    jint count;
    jthread *threads;
    if ((*graph->tool)->GetAllThreads(graph->tool, &count, &threads))
        return;
    (*graph->env)->EnsureLocalCapacity(graph->env, count);
    for (jint i = 0; i < count; i++) {
        (*graph->tool)->SetTag(graph->tool, threads[i], add_node(graph));
        (*graph->env)->DeleteLocalRef(graph->env, threads[i]);
    }
    (*graph->tool)->Deallocate(graph->tool, (unsigned char *)threads);
}

static enum strength field_strength(struct graph *graph, jlong holder_class, jint index) {
    const struct reference_class *fields =
        g_hash_table_lookup(graph->reference_classes, GUINT_TO_POINTER(holder_class));
    if (!fields)
        return STRONG;
    return index == fields->referent     ? fields->strength
           : index == fields->discovered ? WEAK
                                         : STRONG;
}

static jint JNICALL copy_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                   jlong class_tag, jlong holder_class, jlong size, jlong *tag,
                                   jlong *holder_tag, jint length, void *arg) {
    (void)class_tag, (void)size, (void)length;
    struct graph *graph = arg;
    struct edge edge = {.from = holder_tag ? *holder_tag : ROOTS, .kind = kind};
    if (kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        edge.detail = info->field.index;
    else if (kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT)
        edge.detail = info->array.index;
    else if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL)
        edge.detail = info->stack_local.thread_tag;
    else if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL)
        edge.detail = info->jni_local.thread_tag;
    if (kind == JVMTI_HEAP_REFERENCE_FIELD)
        edge.strength = field_strength(graph, holder_class, info->field.index);
    if (edge.strength == WEAK)
        return 0;
    graph->too_large = graph->nodes->len >= MAX_OBJECTS || graph->edges->len >= MAX_EDGES;
    if (graph->too_large)
        return JVMTI_VISIT_ABORT;
    if (!*tag)
        *tag = add_node(graph);
    edge.to = *tag;
    edge.next = NODE(graph, edge.from).first_edge;
    NODE(graph, edge.from).first_edge = graph->edges->len;
    g_array_append_val(graph->edges, edge);
    return edge.to == TARGET ? 0 : JVMTI_VISIT_OBJECTS;
}

/* --- The search --- */

static bool search(struct graph *graph, enum strength weakest) {
    g_autoptr(GArray) queue = g_array_new(false, true, sizeof(uint32_t));
    for (size_t i = 0; i < graph->nodes->len; i++)
        NODE(graph, i).reached_by = NO_EDGE;
    g_array_set_size(queue, 1); /* ROOTS */
    for (size_t i = 0; i < queue->len && !NODE(graph, TARGET).reached_by; i++) {
        uint32_t from = g_array_index(queue, uint32_t, i);
        for (uint32_t e = NODE(graph, from).first_edge; e; e = EDGE(graph, e).next) {
            const struct edge *edge = &EDGE(graph, e);
            if (edge->strength <= weakest && !NODE(graph, edge->to).reached_by) {
                NODE(graph, edge->to).reached_by = e;
                g_array_append_val(queue, edge->to);
            }
        }
    }
    return NODE(graph, TARGET).reached_by;
}

/* --- Putting it in words --- */

/* NULL if it has been collected meanwhile. */
static jobject object_at(struct graph *graph, jlong node) {
    jint count = 0;
    jobject *objects = NULL;
    if (node != ROOTS)
        (*graph->tool)->GetObjectsWithTags(graph->tool, 1, &node, &count, &objects, NULL);
    jobject object = count ? objects[0] : NULL;
    (*graph->tool)->Deallocate(graph->tool, (unsigned char *)objects);
    return object;
}

static bool is_a(JNIEnv *env, jobject object, const char *class_name) {
    return (*env)->IsInstanceOf(env, object, (*env)->FindClass(env, class_name));
}

static char *describe_object(JNIEnv *env, jobject object) {
    if (!object)
        return g_strdup("?");
    bool is_class = is_a(env, object, "java/lang/Class");
    g_autofree char *type = jvm_class_name(is_class ? object : (*env)->GetObjectClass(env, object));
    if (!is_a(env, object, "java/lang/Thread"))
        return g_strconcat(is_class ? "class " : "", type, NULL);
    g_autofree char *name =
        jvm_strdup(env, jvm_ask(env, object, "getName", "()Ljava/lang/String;"));
    return g_strdup_printf("%s \"%s\"", type, name);
}

static char *describe_field(struct graph *graph, const struct edge *edge) {
    JNIEnv *env = graph->env;
    jobject holder = object_at(graph, edge->from);
    if (!holder)
        return g_strdup("a field");
    bool is_static = edge->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    jclass type = is_static ? holder : (*env)->GetObjectClass(env, holder);
    g_autoptr(GPtrArray) names = field_names(graph, type);
    const char *name = edge->detail < names->len ? names->pdata[edge->detail] : "?";
    g_autofree char *owner = jvm_class_name(type);
    return is_static ? g_strdup_printf("static field %s.%s", owner, name)
                     : g_strconcat("field ", name, NULL);
}

static char *describe_edge(struct graph *graph, const struct edge *edge) {
    static const char *const phrases[JVMTI_HEAP_REFERENCE_OTHER + 1] = {
        [JVMTI_HEAP_REFERENCE_CLASS] = "its class",
        [JVMTI_HEAP_REFERENCE_CLASS_LOADER] = "its loader",
        [JVMTI_HEAP_REFERENCE_SIGNERS] = "its signers",
        [JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN] = "its protection domain",
        [JVMTI_HEAP_REFERENCE_INTERFACE] = "its interface",
        [JVMTI_HEAP_REFERENCE_CONSTANT_POOL] = "its constant pool",
        [JVMTI_HEAP_REFERENCE_SUPERCLASS] = "its superclass",
        [JVMTI_HEAP_REFERENCE_JNI_GLOBAL] = "JNI global reference",
        [JVMTI_HEAP_REFERENCE_SYSTEM_CLASS] = "system class",
        [JVMTI_HEAP_REFERENCE_MONITOR] = "held monitor",
        [JVMTI_HEAP_REFERENCE_THREAD] = "live thread",
    };
    switch (edge->kind) {
    case JVMTI_HEAP_REFERENCE_FIELD:
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        return describe_field(graph, edge);
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        return g_strdup_printf("element %u", edge->detail);
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL: {
        g_autofree char *thread = describe_object(graph->env, object_at(graph, edge->detail));
        return g_strconcat("stack of ", thread, NULL);
    }
    default:
        return g_strdup(phrases[edge->kind] ? phrases[edge->kind] : "the JVM itself");
    }
}

/* How a class came to be reachable is of no interest, so a path starts at its last static field. */
static void describe_path(struct graph *graph, struct arena *arena, struct leak_path *path) {
    GPtrArray *steps = ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
    for (uint32_t node = TARGET; node != ROOTS;) {
        const struct edge *edge = &EDGE(graph, NODE(graph, node).reached_by);
        (*graph->env)->PushLocalFrame(graph->env, 16);
        g_autofree char *how = describe_edge(graph, edge);
        g_autofree char *what = describe_object(graph->env, object_at(graph, node));
        (*graph->env)->PopLocalFrame(graph->env, NULL);
        g_ptr_array_insert(steps, 0, arena_printf(arena, "%s -> %s", how, what));
        node = edge->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? ROOTS : edge->from;
    }
    path->steps = (const char **)steps->pdata;
    path->count = steps->len;
}

static bool copy_heap(struct graph *graph, jweak target, struct error *err) {
    JNIEnv *env = graph->env;
    jvmtiEnv *tool = graph->tool;
    if ((*tool)->AddCapabilities(tool, &(jvmtiCapabilities){.can_tag_objects = 1}))
        return error_set(err, "this JVM cannot tag objects");
    g_array_set_size(graph->nodes, TARGET + 1);
    g_array_set_size(graph->edges, NO_EDGE + 1);
    jobject strong = (*env)->NewLocalRef(env, target);
    if (!strong)
        return true;
    (*tool)->SetTag(tool, strong, TARGET);
    (*env)->DeleteLocalRef(env, strong);
    graph->reference = (*env)->FindClass(env, "java/lang/ref/Reference");
    graph->soft_reference = (*env)->FindClass(env, "java/lang/ref/SoftReference");
    internals_each_class(env, note_class, graph);
    note_threads(graph);
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = copy_reference};
    jvmtiError failure = (*tool)->FollowReferences(tool, 0, NULL, NULL, &callbacks, graph);
    if (graph->too_large)
        return error_set(err, "the heap holds over %d objects; take a heap dump with jcmd instead",
                         MAX_OBJECTS);
    return !failure || error_set(err, "walking the heap failed with JVMTI error %d", failure);
}

bool heap_path_find(JNIEnv *env, jweak target, struct arena *arena, struct leak_path *path,
                    struct error *err) {
    static GMutex one_at_a_time;
    g_autoptr(GMutexLocker) held = g_mutex_locker_new(&one_at_a_time);
    g_autoptr(GArray) nodes = g_array_new(false, true, sizeof(struct node));
    g_autoptr(GArray) edges = g_array_new(false, true, sizeof(struct edge));
    g_autoptr(GHashTable) classes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct graph graph = {.env = env,
                          .tool = jvm_new_tool(),
                          .nodes = nodes,
                          .edges = edges,
                          .reference_classes = classes};
    (*env)->PushLocalFrame(env, 8);
    bool copied = copy_heap(&graph, target, err);
    bool strong = copied && search(&graph, STRONG);
    path->soft = copied && !strong && search(&graph, SOFT);
    if (strong || path->soft)
        describe_path(&graph, arena, path);
    (*env)->PopLocalFrame(env, NULL);
    (*graph.tool)->DisposeEnvironment(graph.tool);
    return copied;
}
