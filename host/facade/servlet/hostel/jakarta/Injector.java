package hostel.jakarta;

import hostel.core.Log;
import hostel.core.Model;

import jakarta.servlet.ServletException;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;

/** Makes the objects that the container manages for an app, and ends them. */
public final class Injector {
    /** Stands for a class that needs nothing, so that most apps never load Injection. */
    private static final Object PLAIN = new Object();

    private final Model model;

    /** Weak, since each edit of a page makes a new class. */
    private final Map<Class<?>, Object> plans = Collections.synchronizedMap(new WeakHashMap<>());

    Injector(Model model) {
        this.model = model;
    }

    <T> Class<? extends T> load(String name, Class<T> role) throws ServletException {
        Class<?> type;
        try {
            type = Class.forName(name, false, model.loader);
        } catch (ClassNotFoundException | LinkageError e) {
            throw new ServletException("class " + name + " cannot be loaded", e);
        }
        if (!role.isAssignableFrom(type)) {
            throw new ServletException(name + " is not a " + role.getName());
        }
        return type.asSubclass(role);
    }

    public static <T> T construct(Class<T> type) throws ServletException {
        try {
            Constructor<T> constructor = type.getConstructor();
            constructor.trySetAccessible();
            return constructor.newInstance();
        } catch (NoSuchMethodException e) {
            throw new ServletException(
                    type.getName() + " has no public constructor without parameters", e);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new ServletException(type.getName() + " cannot be instantiated", causeOf(e));
        }
    }

    /** Injects its resources, then calls its post-construct methods. */
    public <T> T adopt(T object) throws ServletException {
        try {
            Object plan = planFor(object.getClass());
            if (plan != PLAIN) {
                ((Injection) plan).start(object);
            }
            return object;
        } catch (Exception | LinkageError e) {
            throw new ServletException(
                    "injection into " + object.getClass().getName() + " failed", causeOf(e));
        }
    }

    /** Calls its pre-destroy methods, unless its class is one that only the app has made. */
    public void release(Object object) {
        try {
            Object plan = plans.getOrDefault(object.getClass(), PLAIN);
            if (plan != PLAIN) {
                ((Injection) plan).stop(object);
            }
        } catch (Exception | LinkageError e) {
            Log.write(
                    Log.ERROR,
                    model.text("name"),
                    "ending " + object.getClass().getName(),
                    causeOf(e));
        }
    }

    private static Throwable causeOf(Throwable thrown) {
        return thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
    }

    private Object planFor(Class<?> type) {
        Object plan = plans.get(type);
        if (plan == null) {
            plan = PLAIN;
            for (Class<?> part = type; part != null && plan == PLAIN; part = part.getSuperclass()) {
                if (declarations(model, part) != null) {
                    plan = new Injection(model, type);
                }
            }
            plans.put(type, plan);
        }
        return plan;
    }

    /** As host/context/injection.h describes; null if this class itself needs nothing. */
    static String[] declarations(Model model, Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        boolean ofHost = loader == null || loader == Injector.class.getClassLoader();
        return ofHost ? null : Model.read(model.id, "injections", 0, type.getName());
    }
}
