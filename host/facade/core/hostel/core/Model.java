package hostel.core;

import hostel.naming.Environment;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A running app's model, which lives in C; host/context/fields.c names its fields. An edit throws
 * IllegalStateException once the app has started, and every call does once it has stopped.
 */
public final class Model {
    /** Of enum host_library in host/jvm/libraries.h. */
    public static final int JAKARTA_JASPER = 0;

    public static final int JAVAX_JASPER = 1;
    public static final int POOL = 2;

    private static final Map<ClassLoader, Model> RUNNING = new ConcurrentHashMap<>();

    public final long id;
    public final ClassLoader loader;
    private Environment environment;

    public Model(long id, ClassLoader loader) {
        this.id = id;
        this.loader = loader;
        RUNNING.put(loader, this);
    }

    /** The app that this thread works for, or null. */
    public static Model current() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        for (; loader != null; loader = loader.getParent()) {
            Model model = RUNNING.get(loader);
            if (model != null) {
                return model;
            }
        }
        return null;
    }

    public boolean isRunning() {
        return RUNNING.containsKey(loader);
    }

    /** Its JNDI names, which are bound at first use. */
    public synchronized Environment environment() {
        if (environment == null) {
            environment = new Environment(this);
        }
        return environment;
    }

    public synchronized void close() {
        RUNNING.remove(loader);
        if (environment != null) {
            environment.close();
        }
    }

    public String[] list(String field, int index) {
        return read(id, field, index, null);
    }

    public String text(String field, int index) {
        return first(list(field, index));
    }

    public String text(String field) {
        return text(field, 0);
    }

    public String ask(String field, String argument) {
        return first(read(id, field, 0, argument));
    }

    public int number(String field, int index) {
        return Integer.parseInt(text(field, index));
    }

    public boolean flag(String field) {
        return text(field).equals("true");
    }

    public Map<String, String> params(String field, int index) {
        return pairs(list(field, index), 0);
    }

    public void set(String field, int index, Object value) {
        write(id, field, index, value == null ? null : value.toString());
    }

    public static Map<String, String> pairs(String[] items, int start) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = start; i < items.length; i += 2) {
            pairs.put(items[i], items[i + 1]);
        }
        return pairs;
    }

    private static String first(String[] items) {
        return items == null ? null : items[0];
    }

    /** Null if the field is absent. */
    public static native String[] read(long id, String field, int index, String argument);

    private static native void write(long id, String field, int index, String value);

    /** False if the name is there and is not to be replaced. */
    public static native boolean put(
            long id, String field, int index, String name, String value, boolean replace);

    /** The index of the new servlet or filter, or -1 if the name is taken. */
    public static native int add(
            long id, boolean servlet, String name, String className, String jspFile);

    /** The patterns that are another servlet's; if there are any, nothing was mapped. */
    public static native String[] mapServlet(long id, int index, String[] patterns);

    public static native void mapFilter(
            long id,
            int index,
            int dispatchers,
            boolean matchAfter,
            boolean byName,
            String[] targets);

    public static native void setMultipart(
            long id, int index, String location, long maxFile, long maxRequest, long threshold);

    /** The first rule replaces those of an earlier call. Null roles allow everyone. */
    public static native void addRule(
            long id,
            int index,
            boolean first,
            String[] methods,
            boolean omits,
            String[] roles,
            boolean confidential);

    /** A file's path, the bytes of a jar's entry, or null. */
    public static native Object open(long id, String path);

    /** The hidden loader of one of the host's libraries. */
    public static native ClassLoader library(int library);
}
