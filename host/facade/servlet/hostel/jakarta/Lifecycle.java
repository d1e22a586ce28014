package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.ServletContainerInitializer;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.ServletException;

import java.util.EventListener;
import java.util.LinkedHashSet;
import java.util.Set;

/** The steps of an app's start and stop, which host/context/context.c calls in order. */
final class Lifecycle {
    private final Context context;
    private final Listeners listeners;
    private Context restricted;
    private ClassLoader callersLoader;
    private boolean entered;

    Lifecycle(long id, long handle, long store, long webapp, ClassLoader loader) {
        context = new Context(new Model(id, loader), handle, store, webapp);
        listeners = context.listeners;
    }

    Object context() {
        return context;
    }

    /** Precedes each step, since app code may leave another loader on the thread. */
    void enter() {
        ClassLoader before = context.enter();
        if (!entered) {
            callersLoader = before;
            entered = true;
        }
    }

    /** Ends a start or a stop. */
    void leave() {
        Context.leave(callersLoader);
        entered = false;
    }

    void runInitializer(String className, String[] handled) throws ServletException {
        Set<Class<?>> types = new LinkedHashSet<>();
        for (String name : handled) {
            try {
                types.add(Class.forName(name, false, context.loader));
            } catch (ClassNotFoundException | LinkageError e) {
                // Libraries hold such classes for optional dependencies, and no initializer can use
                // them.
                continue;
            }
        }
        Class<? extends ServletContainerInitializer> type =
                context.injector.load(className, ServletContainerInitializer.class);
        Injector.construct(type).onStartup(types.isEmpty() ? null : types, context);
    }

    void addListener(String className, boolean declared) throws ServletException {
        listeners.add(
                context.create(context.injector.load(className, EventListener.class)), declared);
    }

    int closeListeners() {
        listeners.takesContextListeners = false;
        return listeners.all.size();
    }

    String listenerName(int index) {
        return listeners.all.get(index).getClass().getName();
    }

    void contextInitialized(int index) {
        if (listeners.all.get(index) instanceof ServletContextListener listener) {
            listener.contextInitialized(eventFor(index));
        }
    }

    void contextDestroyed(int index) {
        if (listeners.all.get(index) instanceof ServletContextListener listener) {
            listener.contextDestroyed(eventFor(index));
        }
    }

    private ServletContextEvent eventFor(int index) {
        if (index < listeners.declared) {
            return new ServletContextEvent(context);
        }
        if (restricted == null) {
            restricted = new Context(context);
        }
        return new ServletContextEvent(restricted);
    }

    /** Returns whether requests have listeners. */
    boolean sealed() {
        context.seal();
        context.sessions.start(listeners.all);
        return listeners.request.length > 0;
    }

    void start(boolean servlet, int index) throws ServletException {
        context.component(servlet, index).start();
    }

    void stop(boolean servlet, int index) {
        context.component(servlet, index).stop();
    }

    void stopSessions() {
        context.sessions.stop();
    }

    void close() {
        try {
            for (int i = listeners.all.size() - 1; i >= 0; i--) {
                context.release(listeners.all.get(i));
            }
        } finally {
            context.model.close();
        }
    }
}
