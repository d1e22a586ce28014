package hostel.jakarta;

import hostel.core.Model;
import hostel.naming.Values;

import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.annotation.Resource;

import java.lang.annotation.Annotation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import javax.naming.NameNotFoundException;
import javax.naming.NamingException;

/** The resources and life-cycle methods of one class, those of its superclasses first. */
final class Injection {
    /** {@code lookup} is tried if nothing is bound to {@code name}. */
    private record Target(AccessibleObject member, Class<?> type, String name, String lookup) {}

    private final Model model;
    private final boolean readsAnnotations;
    private final List<Target> targets = new ArrayList<>();
    private final List<Method> postConstruct = new ArrayList<>();
    private final List<Method> preDestroy = new ArrayList<>();

    Injection(Model model, Class<?> type) {
        this.model = model;
        readsAnnotations = !model.flag("metadata complete");
        collect(type);
    }

    private void collect(Class<?> part) {
        if (part == null) {
            return;
        }
        collect(part.getSuperclass());
        String[] declared = Injector.declarations(model, part);
        if (declared == null) {
            return;
        }
        Map<String, String> names = Model.pairs(declared, 2);
        for (Method method : part.getDeclaredMethods()) {
            if (method.isBridge()) {
                continue;
            }
            String name = method.getName();
            if (name.length() > 3 && name.startsWith("set") && method.getParameterCount() == 1) {
                String property = propertyOf(name);
                addTarget(
                        method,
                        method.getParameterTypes()[0],
                        part.getName() + "/" + property,
                        names.remove(property));
            }
            addCallback(postConstruct, method, declared[0], PostConstruct.class);
            addCallback(preDestroy, method, declared[1], PreDestroy.class);
        }
        for (Field field : part.getDeclaredFields()) {
            addTarget(
                    field,
                    field.getType(),
                    part.getName() + "/" + field.getName(),
                    names.remove(field.getName()));
        }
    }

    /** As JavaBeans has it: "size" for setSize, but "URL" for setURL. */
    private static String propertyOf(String setter) {
        return setter.length() > 4 && Character.isUpperCase(setter.charAt(4))
                ? setter.substring(3)
                : Character.toLowerCase(setter.charAt(3)) + setter.substring(4);
    }

    private static boolean overridesAny(Method callback, List<Method> earlier) {
        for (Method above : earlier) {
            if (!Modifier.isPrivate(above.getModifiers())
                    && above.getName().equals(callback.getName())) {
                return true;
            }
        }
        return false;
    }

    private void addTarget(
            AccessibleObject member, Class<?> wanted, String defaultName, String declaredName) {
        Resource resource = readsAnnotations ? member.getAnnotation(Resource.class) : null;
        if (declaredName != null) {
            targets.add(new Target(member, wanted, declaredName, ""));
        } else if (resource != null) {
            targets.add(
                    new Target(
                            member,
                            wanted,
                            resource.name().isEmpty() ? defaultName : resource.name(),
                            resource.lookup()));
        } else {
            return;
        }
        member.setAccessible(true);
    }

    private void addCallback(
            List<Method> callbacks,
            Method method,
            String declared,
            Class<? extends Annotation> mark) {
        boolean takesNothing = method.getParameterCount() == 0;
        if (declared != null
                ? declared.equals(method.getName()) && takesNothing
                : readsAnnotations && method.isAnnotationPresent(mark)) {
            if (!takesNothing || Modifier.isStatic(method.getModifiers())) {
                throw new IllegalArgumentException(
                        "@"
                                + mark.getSimpleName()
                                + " needs an instance method without parameters: "
                                + method);
            }
            method.setAccessible(true);
            // An override runs in its superclass's turn, marked or not, but only once.
            if (!overridesAny(method, callbacks)) {
                callbacks.add(method);
            }
        }
    }

    void start(Object object) throws ReflectiveOperationException, NamingException {
        for (Target target : targets) {
            Object value = valueFor(target);
            if (value instanceof String text && !target.type.isInstance(text)) {
                // An entry that declares no type has its member's.
                value = Values.parse(text, target.type, model.loader);
            }
            if (value != null && target.member instanceof Field field) {
                field.set(object, value);
            } else if (value != null) {
                ((Method) target.member).invoke(object, value);
            }
        }
        for (Method callback : postConstruct) {
            callback.invoke(object);
        }
    }

    /** Null for a simple setting that was given no value: the member keeps its default. */
    private Object valueFor(Target target) throws NamingException {
        try {
            return model.environment().lookup(target.name);
        } catch (NameNotFoundException e) {
            Class<?> wanted = target.type;
            if (!target.lookup.isEmpty()) {
                return model.environment().lookup(target.lookup);
            } else if (wanted.isPrimitive()
                    || wanted.isEnum()
                    || wanted.getPackageName().equals("java.lang")) {
                return null;
            }
            throw e;
        }
    }

    void stop(Object object) throws ReflectiveOperationException {
        for (Method callback : preDestroy) {
            callback.invoke(object);
        }
    }
}
