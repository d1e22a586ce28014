package hostel.jakarta;

import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpSession;

import java.io.IOException;
import java.util.EventListener;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;

/** One version's copies of its app's sessions. The store in host/session says what happens. */
final class Sessions {
    /** As enum session_event. */
    private static final int CREATED = 0, LOAD = 1, SAVE = 2, PUT_BY = 3, RENAMED = 4, ENDED = 5;

    final ServletContext context;
    final boolean distributable;
    List<? extends EventListener> listeners = List.of();

    private final long store;
    private final long webapp;
    private final Map<Long, Session> copies = new ConcurrentHashMap<>();
    private final Map<String, String> warnings = new ConcurrentHashMap<>();
    private ReentrantReadWriteLock accessors;
    private long bridge;

    Sessions(ServletContext context, long store, long webapp) {
        this.context = context;
        this.store = store;
        this.webapp = webapp;
        distributable = isDistributable(webapp);
    }

    void start(List<? extends EventListener> all) {
        listeners = all;
        bridge = attach(store, webapp);
    }

    void stop() {
        accessors().writeLock().lock();
        long attached = bridge;
        bridge = 0;
        accessors().writeLock().unlock();
        if (attached != 0) {
            detach(attached);
        }
    }

    /** Keeps the app from stopping under a thread that uses a session outside a request. */
    private synchronized ReentrantReadWriteLock accessors() {
        if (accessors == null) {
            accessors = new ReentrantReadWriteLock();
        }
        return accessors;
    }

    HttpSession get(long visit, boolean create, boolean committed) {
        long handle = find(visit, create, committed);
        Session session = copies.get(handle);
        // Another request may have ended it just now.
        return session != null || handle == 0
                ? session
                : copies.get(find(visit, create, committed));
    }

    void access(String id, Consumer<HttpSession> action) {
        accessors().readLock().lock();
        try {
            if (bridge == 0) {
                throw new IllegalStateException("the app has stopped");
            }
            long handle = beginAccess(bridge, id);
            try {
                action.accept(copies.get(handle));
            } finally {
                endAccess(bridge, handle);
            }
        } finally {
            accessors().readLock().unlock();
        }
    }

    /** Every session of an app tends to have the same trouble. */
    void warnOnce(String what, Throwable why) {
        if (warnings.size() < 100 && warnings.put(what, what) == null) {
            context.log(what + ": " + why);
        }
    }

    /** Called from C, on any thread, with the session locked. */
    private byte[] onEvent(int event, long handle, String id, byte[] attributes)
            throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(context.getClassLoader());
        try {
            Session session = copies.get(handle);
            if (session == null) {
                session = new Session(this, handle, id);
                copies.put(handle, session);
            }
            switch (event) {
                case CREATED -> session.announce();
                case LOAD -> SessionBytes.load(session, attributes);
                case RENAMED -> session.rename(id);
                case SAVE, PUT_BY -> {
                    return SessionBytes.save(session, event == PUT_BY);
                }
                default -> {
                    try {
                        session.end(event == ENDED);
                    } finally {
                        copies.remove(handle);
                    }
                }
            }
            return null;
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    private native long attach(long store, long webapp);

    private static native void detach(long bridge);

    private static native boolean isDistributable(long webapp);

    private static native long find(long visit, boolean create, boolean committed);

    private static native long beginAccess(long bridge, String id);

    private static native void endAccess(long bridge, long session);

    native String changeId(long visit);

    static native String requestedId(long visit);

    static native boolean requestedIdValid(long visit);

    static native boolean requestedIdFromUrl(long visit);

    static native String encodeUrl(long visit, String url);

    static native long field(long session, int which);

    static native void setTimeout(long session, int seconds);

    static native void retain(long session);

    static native void invalidateRetained(long session);
}
