package hostel.jakarta;

import jakarta.servlet.ServletContext;
import jakarta.servlet.http.HttpSession;
import jakarta.servlet.http.HttpSessionAttributeListener;
import jakarta.servlet.http.HttpSessionBindingEvent;
import jakarta.servlet.http.HttpSessionBindingListener;
import jakarta.servlet.http.HttpSessionEvent;
import jakarta.servlet.http.HttpSessionIdListener;
import jakarta.servlet.http.HttpSessionListener;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.EventListener;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A session's attributes and events. Its id, times and expiry belong to the C store. */
final class Session implements HttpSession {
    private static final int CREATED = 0, LAST_ACCESSED = 1, TIMEOUT = 2, IS_NEW = 3;

    final Sessions owner;

    /** Also the lock under which the handle is used, since apps lock the session itself. */
    final Map<String, Object> attributes = new ConcurrentHashMap<>();

    /** Whether the attributes may differ from those that were loaded. */
    volatile boolean touched;

    /** The attributes that the last save left out, which exist in this copy alone. */
    Set<String> stranded = Set.of();

    private volatile long handle;
    private volatile String id;
    private int lastTimeout;

    Session(Sessions owner, long handle, String id) {
        this.owner = owner;
        this.handle = handle;
        this.id = id;
    }

    /** A failing listener is logged, and keeps neither the others nor the session from going on. */
    void guard(Runnable call) {
        try {
            call.run();
        } catch (Throwable failure) {
            owner.context.log("a session listener failed", failure);
        }
    }

    void announce() {
        for (EventListener each : owner.listeners) {
            if (each instanceof HttpSessionListener listener) {
                guard(() -> listener.sessionCreated(new HttpSessionEvent(this)));
            }
        }
    }

    void rename(String newId) {
        String oldId = id;
        id = newId;
        for (EventListener each : owner.listeners) {
            if (each instanceof HttpSessionIdListener listener) {
                guard(() -> listener.sessionIdChanged(new HttpSessionEvent(this), oldId));
            }
        }
    }

    void end(boolean destroyed) {
        try {
            for (String name : destroyed ? Set.<String>of() : stranded) {
                unbind(name);
            }
            for (int i = owner.listeners.size() - 1; destroyed && i >= 0; i--) {
                if (owner.listeners.get(i) instanceof HttpSessionListener listener) {
                    guard(() -> listener.sessionDestroyed(new HttpSessionEvent(this)));
                }
            }
        } finally {
            synchronized (attributes) {
                lastTimeout = getMaxInactiveInterval();
                handle = 0;
            }
        }
        if (destroyed) {
            for (String name : attributes.keySet()) {
                unbind(name);
            }
        }
    }

    void unbind(String name) {
        Object old = name == null ? null : attributes.remove(name);
        if (old == null) {
            return;
        }
        touched = true;
        HttpSessionBindingEvent event = new HttpSessionBindingEvent(this, name, old);
        if (old instanceof HttpSessionBindingListener bound) {
            guard(() -> bound.valueUnbound(event));
        }
        for (EventListener each : owner.listeners) {
            if (each instanceof HttpSessionAttributeListener listener) {
                guard(() -> listener.attributeRemoved(event));
            }
        }
    }

    private long live() {
        long current = handle;
        if (current == 0) {
            throw new IllegalStateException("the session has been invalidated");
        }
        return current;
    }

    private long field(int which) {
        synchronized (attributes) {
            return Sessions.field(live(), which);
        }
    }

    @Override
    public Object getAttribute(String name) {
        live();
        Object value = name == null ? null : attributes.get(name);
        if (value != null && !(value instanceof String)) {
            touched = true; // the app may change it in place
        }
        return value;
    }

    @Override
    public Enumeration<String> getAttributeNames() {
        live();
        return Collections.enumeration(new ArrayList<>(attributes.keySet()));
    }

    @Override
    public void setAttribute(String name, Object value) {
        if (name == null) {
            throw new IllegalArgumentException("a session attribute needs a name");
        }
        live();
        if (value == null) {
            unbind(name);
            return;
        }
        if (owner.distributable && !(value instanceof Serializable)) {
            throw new IllegalArgumentException(
                    "the app is distributable, but the session attribute "
                            + name
                            + " is not Serializable");
        }
        if (value instanceof HttpSessionBindingListener bound && value != attributes.get(name)) {
            guard(() -> bound.valueBound(new HttpSessionBindingEvent(this, name, value)));
        }
        Object old = attributes.put(name, value);
        touched = true;
        if (old instanceof HttpSessionBindingListener bound && old != value) {
            guard(() -> bound.valueUnbound(new HttpSessionBindingEvent(this, name, old)));
        }
        for (EventListener each : owner.listeners) {
            if (each instanceof HttpSessionAttributeListener listener) {
                var event = new HttpSessionBindingEvent(this, name, old == null ? value : old);
                guard(
                        old == null
                                ? () -> listener.attributeAdded(event)
                                : () -> listener.attributeReplaced(event));
            }
        }
    }

    @Override
    public void removeAttribute(String name) {
        live();
        unbind(name);
    }

    @Override
    public void invalidate() {
        long retained;
        synchronized (attributes) {
            retained = live();
            Sessions.retain(retained);
        }
        Sessions.invalidateRetained(retained);
    }

    @Override
    public String getId() {
        return id;
    }

    @Override
    public long getCreationTime() {
        return field(CREATED);
    }

    @Override
    public long getLastAccessedTime() {
        return field(LAST_ACCESSED);
    }

    @Override
    public boolean isNew() {
        return field(IS_NEW) != 0;
    }

    @Override
    public int getMaxInactiveInterval() {
        synchronized (attributes) {
            return handle == 0 ? lastTimeout : (int) field(TIMEOUT);
        }
    }

    @Override
    public void setMaxInactiveInterval(int seconds) {
        synchronized (attributes) {
            if (handle != 0) {
                Sessions.setTimeout(handle, seconds);
            }
        }
    }

    @Override
    public ServletContext getServletContext() {
        return owner.context;
    }

    // servlet61-begin
    @Override
    public Accessor getAccessor() {
        live();
        String current = id;
        Sessions sessions = owner;
        return action -> sessions.access(current, action);
    }
    // servlet61-end

    /* javax-begin
    @Deprecated
    @Override
    public javax.servlet.http.HttpSessionContext getSessionContext() {
        return new javax.servlet.http.HttpSessionContext() {
            @Deprecated
            @Override
            public HttpSession getSession(String sessionId) {
                return null;
            }

            @Deprecated
            @Override
            public Enumeration<String> getIds() {
                return Collections.emptyEnumeration();
            }
        };
    }

    @Deprecated
    @Override
    public Object getValue(String name) {
        return getAttribute(name);
    }

    @Deprecated
    @Override
    public String[] getValueNames() {
        return Collections.list(getAttributeNames()).toArray(new String[0]);
    }

    @Deprecated
    @Override
    public void putValue(String name, Object value) {
        setAttribute(name, value);
    }

    @Deprecated
    @Override
    public void removeValue(String name) {
        removeAttribute(name);
    }
    javax-end */
}
