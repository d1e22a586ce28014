package hostel.core;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches the JDK's private state for the clean-ups, without opening it to apps. */
final class Internals {
    private Internals() {}

    /** setAccessible with no questions asked. */
    static native void unlock(AccessibleObject member);

    /** A class of the bootstrap or platform loader if it has been initialised, else null. */
    static native Class<?> inUse(String name);

    /** The class of each frame on a thread's stack. */
    static native Class<?>[] frames(Thread thread);

    /** Null if there is none: fields come and go between releases. */
    static Field field(Class<?> type, String name) {
        for (; type != null; type = type.getSuperclass()) {
            // Listing the fields of an app's class would load their types.
            for (Field field : isJdk(type) ? type.getDeclaredFields() : new Field[0]) {
                if (field.getName().equals(name)) {
                    unlock(field);
                    return field;
                }
            }
        }
        return null;
    }

    static boolean isJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    /** Follows fields from an object, or from a Class's statics. Null wherever the way ends. */
    @SuppressWarnings("unchecked")
    static <T> T get(Object from, String... path) throws IllegalAccessException {
        for (String name : path) {
            Field field = from == null ? null : field(typeOf(from), name);
            from = field == null ? null : field.get(from);
        }
        return (T) from;
    }

    static void set(Object holder, String name, Object value) throws IllegalAccessException {
        Field field = field(typeOf(holder), name);
        if (field != null) {
            field.set(holder, value);
        }
    }

    /** Calls the method of that name and number of parameters. */
    static Object call(Object target, String name, Object... arguments)
            throws ReflectiveOperationException {
        for (Method method : typeOf(target).getDeclaredMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length) {
                unlock(method);
                return method.invoke(target, arguments);
            }
        }
        throw new NoSuchMethodException(name);
    }

    private static Class<?> typeOf(Object holder) {
        return holder instanceof Class<?> type ? type : holder.getClass();
    }
}
