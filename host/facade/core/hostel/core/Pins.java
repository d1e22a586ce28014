package hostel.core;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;

/** Tells which objects would keep one loader from being collected. */
final class Pins {
    private static final int MAX_VISITS = 500;

    private final ClassLoader loader;

    Pins(ClassLoader loader) {
        this.loader = loader;
    }

    /** Whether this is the loader, one below it, or a class or instance of theirs. */
    boolean owns(Object object) {
        if (object == null) {
            return false;
        }
        ClassLoader from =
                object instanceof ClassLoader given
                        ? given
                        : (object instanceof Class<?> type ? type : object.getClass())
                                .getClassLoader();
        while (from != null && from != loader) {
            from = from.getParent();
        }
        return from != null || object instanceof ClassLoader && owns(object.getClass());
    }

    /** Whether such an object is this one or lies inside it, wrapped in the JDK's own types. */
    boolean holds(Object object) throws IllegalAccessException {
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Queue<Object> pending = new ArrayDeque<>();
        offer(object, seen, pending);
        for (Object next; (next = pending.poll()) != null; ) {
            if (owns(next)) {
                return true;
            } else if (next instanceof SoftReference<?> soft) {
                offer(soft.get(), seen, pending);
            } else if (next instanceof Object[] items) {
                for (Object item : items) {
                    offer(item, seen, pending);
                }
            } else if (isWrapper(next)) {
                for (Class<?> type = next.getClass(); type != null; type = type.getSuperclass()) {
                    for (Field field : type.getDeclaredFields()) {
                        if (!field.getType().isPrimitive()
                                && !Modifier.isStatic(field.getModifiers())) {
                            Internals.unlock(field);
                            offer(field.get(next), seen, pending);
                        }
                    }
                }
            }
        }
        return false;
    }

    /** Up to JDK 23, an AccessControlContext lists the classes that were on its maker's stack. */
    void emptyContext(Object context) throws IllegalAccessException {
        if (holds(context)) {
            Internals.set(context, "context", null);
            Internals.set(context, "privilegedContext", null);
        }
    }

    private static void offer(Object object, Set<Object> seen, Queue<Object> pending) {
        if (object != null
                && !(object instanceof String)
                && seen.size() < MAX_VISITS
                && seen.add(object)) {
            pending.add(object);
        }
    }

    /** The others lead to what many apps share, or hold nothing strongly. */
    private static boolean isWrapper(Object object) {
        return Internals.isJdk(object.getClass())
                && !(object instanceof Thread
                        || object instanceof ThreadGroup
                        || object instanceof Executor
                        || object instanceof Lock
                        || object instanceof Condition
                        || object instanceof ClassLoader
                        || object instanceof Class
                        || object instanceof Module
                        || object instanceof Reference
                        || object instanceof ReferenceQueue);
    }
}
