package hostel.jakarta;

import jakarta.servlet.ServletContextAttributeListener;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletRequestAttributeListener;
import jakarta.servlet.ServletRequestListener;
import jakarta.servlet.http.HttpSessionAttributeListener;
import jakarta.servlet.http.HttpSessionIdListener;
import jakarta.servlet.http.HttpSessionListener;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EventListener;
import java.util.List;

/**
 * An app's listeners: those that it declares, then those that code adds. Fixed once it has started.
 */
final class Listeners {
    final List<EventListener> all = new ArrayList<>();
    int declared;
    boolean takesContextListeners = true;

    ServletRequestListener[] request = {};
    ServletRequestAttributeListener[] requestAttribute = {};
    volatile ServletContextAttributeListener[] contextAttribute = {};

    synchronized void add(EventListener listener, boolean isDeclared) {
        all.add(isDeclared ? declared++ : all.size(), listener);
        request = only(ServletRequestListener.class, request);
        requestAttribute = only(ServletRequestAttributeListener.class, requestAttribute);
        contextAttribute = only(ServletContextAttributeListener.class, contextAttribute);
    }

    private <T> T[] only(Class<? extends T> type, T[] kind) {
        List<Object> found = new ArrayList<>();
        for (EventListener listener : all) {
            if (type.isInstance(listener)) {
                found.add(listener);
            }
        }
        return found.toArray(Arrays.copyOf(kind, 0));
    }

    /** Refuses a class that code may not add now. */
    void check(Class<?> type) {
        checkKind(type);
        if (!takesContextListeners && !isForEvents(type)) {
            throw new IllegalArgumentException(
                    "only a ServletContainerInitializer may add a ServletContextListener such as "
                            + type.getName());
        }
    }

    static void checkKind(Class<?> type) {
        if (!ServletContextListener.class.isAssignableFrom(type) && !isForEvents(type)) {
            throw new IllegalArgumentException(
                    type.getName() + " implements none of the Servlet API's listener interfaces");
        }
    }

    private static boolean isForEvents(Class<?> type) {
        return ServletContextAttributeListener.class.isAssignableFrom(type)
                || ServletRequestListener.class.isAssignableFrom(type)
                || ServletRequestAttributeListener.class.isAssignableFrom(type)
                || HttpSessionListener.class.isAssignableFrom(type)
                || HttpSessionAttributeListener.class.isAssignableFrom(type)
                || HttpSessionIdListener.class.isAssignableFrom(type);
    }
}
