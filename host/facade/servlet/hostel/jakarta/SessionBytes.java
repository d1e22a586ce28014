package hostel.jakarta;

import jakarta.servlet.http.HttpSessionActivationListener;
import jakarta.servlet.http.HttpSessionEvent;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A session's attributes as one stream, so that objects which they share stay shared. */
final class SessionBytes extends ObjectInputStream {
    private static final int CLASH_LIMIT = 10;

    private final ClassLoader loader;

    private SessionBytes(byte[] bytes, ClassLoader loader) throws IOException {
        super(new ByteArrayInputStream(bytes));
        this.loader = loader;
    }

    /** Null if nothing can have changed. What cannot be serialized is left out. */
    static byte[] save(Session session, boolean leaving) throws IOException {
        if (!session.touched && !leaving) {
            return null;
        }
        tellAttributes(session, false);
        Map<String, Object> carried = new TreeMap<>(session.attributes);
        session.stranded = new HashSet<>();
        for (String name : new ArrayList<>(carried.keySet())) {
            if (!(carried.get(name) instanceof Serializable)) {
                strand(
                        session,
                        carried,
                        name,
                        new NotSerializableException(carried.get(name).getClass().getName()));
            }
        }
        byte[] bytes = null;
        for (int clashes = 0; bytes == null && clashes < CLASH_LIMIT; ) {
            try {
                bytes = write(session, carried);
            } catch (ConcurrentModificationException byAnotherRequest) {
                clashes++; // that request saves the session too, when it ends
            }
        }
        if (!leaving) {
            tellAttributes(session, true);
        }
        return bytes;
    }

    private static void strand(
            Session session, Map<String, Object> carried, String name, Throwable why) {
        session.owner.warnOnce("the session attribute " + name + " is not carried over", why);
        carried.remove(name);
        session.stranded.add(name);
    }

    /** Null after removing from `carried` the attribute that failed. */
    private static byte[] write(Session session, Map<String, Object> carried) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        ObjectOutputStream out = new ObjectOutputStream(bytes);
        out.writeInt(carried.size());
        for (String name : carried.keySet()) {
            try {
                out.writeObject(name);
                out.writeObject(carried.get(name));
            } catch (ConcurrentModificationException clash) {
                throw clash;
            } catch (IOException | RuntimeException | StackOverflowError failure) {
                strand(session, carried, name, failure);
                return null;
            }
        }
        out.close();
        return bytes.toByteArray();
    }

    /** An attribute whose class is gone is left out. Any other failure loses the session. */
    static void load(Session session, byte[] bytes) throws IOException {
        Map<String, Object> loaded = new HashMap<>();
        if (bytes != null) {
            SessionBytes in = new SessionBytes(bytes, session.owner.context.getClassLoader());
            for (int count = in.readInt(); count > 0; count--) {
                String name = null;
                try {
                    name = (String) in.readObject();
                    loaded.put(name, in.readObject());
                } catch (ClassNotFoundException failure) {
                    session.owner.warnOnce(
                            "the session attribute " + name + " is dropped", failure);
                }
            }
        }
        loaded.values().removeIf(value -> value == null);
        for (String name : List.copyOf(session.stranded)) {
            if (loaded.containsKey(name)) {
                session.stranded.remove(name);
                session.unbind(name);
            }
        }
        session.attributes
                .keySet()
                .removeIf(name -> !loaded.containsKey(name) && !session.stranded.contains(name));
        session.touched = false;
        session.attributes.putAll(loaded);
        tellAttributes(session, true);
    }

    private static void tellAttributes(Session session, boolean active) {
        for (Object value : session.attributes.values()) {
            if (value instanceof HttpSessionActivationListener listener) {
                HttpSessionEvent event = new HttpSessionEvent(session);
                session.guard(
                        active
                                ? () -> listener.sessionDidActivate(event)
                                : () -> listener.sessionWillPassivate(event));
            }
        }
    }

    @Override
    protected Class<?> resolveClass(ObjectStreamClass type)
            throws IOException, ClassNotFoundException {
        try {
            return Class.forName(type.getName(), false, loader);
        } catch (ClassNotFoundException perhapsPrimitive) {
            return super.resolveClass(type);
        }
    }

    @Override
    @SuppressWarnings("deprecation") // the stream needs the class, and makes the instance itself
    protected Class<?> resolveProxyClass(String[] names) throws ClassNotFoundException {
        Class<?>[] interfaces = new Class<?>[names.length];
        for (int i = 0; i < names.length; i++) {
            interfaces[i] = Class.forName(names[i], false, loader);
        }
        return Proxy.getProxyClass(loader, interfaces);
    }
}
