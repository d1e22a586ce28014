package hostel.naming;

import hostel.naming.Environment.Folder;

import java.util.ArrayList;
import java.util.Hashtable;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

import javax.naming.Binding;
import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.ContextNotEmptyException;
import javax.naming.InvalidNameException;
import javax.naming.LinkLoopException;
import javax.naming.LinkRef;
import javax.naming.Name;
import javax.naming.NameAlreadyBoundException;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NameParser;
import javax.naming.NamingEnumeration;
import javax.naming.NamingException;
import javax.naming.NotContextException;
import javax.naming.OperationNotSupportedException;
import javax.naming.Reference;
import javax.naming.spi.NamingManager;

/** A view of one context of an app's names. All under "java:" is read-only. */
final class Names implements Context {
    private static final int MAX_LINKS = 20;

    private final Environment environment;
    private final List<String> path;
    private final Hashtable<Object, Object> settings;

    Names(Environment environment, List<String> path, Hashtable<?, ?> settings) {
        this.environment = environment;
        this.path = path;
        this.settings = settings == null ? new Hashtable<>() : new Hashtable<>(settings);
    }

    private List<String> pathOf(String name) throws InvalidNameException {
        List<String> steps = Environment.steps(name);
        if (!name.startsWith(Environment.SCHEME)) {
            steps.addAll(0, path);
        }
        return steps;
    }

    /** What is bound at the end of the steps, with links on the way followed. */
    private Object find(List<String> steps, boolean followLast, int links) throws NamingException {
        Object found = environment.root;
        for (int i = 0; i < steps.size(); i++) {
            if (!(found instanceof Folder parent)) {
                throw new NotContextException(spell(steps.subList(0, i)) + " is not a context");
            }
            found = parent.bindings().get(steps.get(i));
            if (found == null) {
                throw new NameNotFoundException(spell(steps) + " is not bound");
            }
            if (found instanceof LinkRef link && (followLast || i + 1 < steps.size())) {
                if (links == MAX_LINKS) {
                    throw new LinkLoopException(spell(steps) + " leads to a loop of links");
                }
                found = find(Environment.steps(link.getLinkName()), true, links + 1);
            }
        }
        return found;
    }

    private static String spell(List<String> steps) {
        return String.join("/", steps).replace(Environment.SCHEME + "/", Environment.SCHEME);
    }

    private Object lookup(List<String> steps, boolean followLast) throws NamingException {
        Object found = find(steps, followLast, 0);
        if (found instanceof Folder) {
            return new Names(environment, steps, settings);
        } else if (found instanceof Declared declared) {
            return declared.get(this);
        } else if (found instanceof Reference && !(found instanceof LinkRef)) {
            try {
                return NamingManager.getObjectInstance(
                        found, new CompositeName(spell(steps)), this, settings);
            } catch (Exception e) {
                throw (NamingException)
                        new NamingException(spell(steps) + " cannot be made").initCause(e);
            }
        }
        return found;
    }

    private Map<String, Object> bindingsOf(List<String> steps) throws NamingException {
        if (find(steps, true, 0) instanceof Folder found) {
            return found.bindings();
        }
        throw new NotContextException(spell(steps) + " is not a context");
    }

    /** Binds, or with null unbinds, and returns what was there. */
    private Object change(String name, Object value, boolean replace) throws NamingException {
        List<String> steps = pathOf(name);
        if (steps.size() <= path.size() && !name.startsWith(Environment.SCHEME)) {
            throw new InvalidNameException("the name is empty");
        }
        if (steps.get(0).equals(Environment.SCHEME)) {
            throw new OperationNotSupportedException(spell(steps) + " is read-only");
        }
        String last = steps.remove(steps.size() - 1);
        Map<String, Object> bindings = bindingsOf(steps);
        if (replace) {
            return value == null ? bindings.remove(last) : bindings.put(last, value);
        } else if (value != null && bindings.putIfAbsent(last, value) != null) {
            throw new NameAlreadyBoundException(name);
        }
        return null;
    }

    @Override
    public Object lookup(String name) throws NamingException {
        return lookup(pathOf(name), true);
    }

    @Override
    public Object lookupLink(String name) throws NamingException {
        return lookup(pathOf(name), false);
    }

    @Override
    public void bind(String name, Object value) throws NamingException {
        change(name, value, false);
    }

    @Override
    public void rebind(String name, Object value) throws NamingException {
        change(name, value, true);
    }

    @Override
    public void unbind(String name) throws NamingException {
        change(name, null, true);
    }

    @Override
    public void rename(String from, String to) throws NamingException {
        change(from, null, false);
        bind(to, find(pathOf(from), false, 0));
        unbind(from);
    }

    @Override
    public Context createSubcontext(String name) throws NamingException {
        bind(name, new Folder());
        return (Context) lookup(name);
    }

    @Override
    public void destroySubcontext(String name) throws NamingException {
        if (!bindingsOf(pathOf(name)).isEmpty()) {
            throw new ContextNotEmptyException(name);
        }
        unbind(name);
    }

    @Override
    public NamingEnumeration<NameClassPair> list(String name) throws NamingException {
        List<NameClassPair> pairs = new ArrayList<>();
        for (Map.Entry<String, Object> entry : bindingsOf(pathOf(name)).entrySet()) {
            Object value = entry.getValue();
            Class<?> type = value instanceof Folder ? Context.class : value.getClass();
            pairs.add(
                    new NameClassPair(
                            entry.getKey(),
                            value instanceof Declared declared ? declared.type : type.getName()));
        }
        return new Listing<>(pairs.iterator());
    }

    @Override
    public NamingEnumeration<Binding> listBindings(String name) throws NamingException {
        List<Binding> bindings = new ArrayList<>();
        for (String child : bindingsOf(pathOf(name)).keySet()) {
            List<String> steps = pathOf(name);
            steps.add(child);
            bindings.add(new Binding(child, lookup(steps, false)));
        }
        return new Listing<>(bindings.iterator());
    }

    @Override
    public NameParser getNameParser(String name) {
        return CompositeName::new;
    }

    @Override
    public Name composeName(Name name, Name prefix) throws NamingException {
        return ((Name) prefix.clone()).addAll(name);
    }

    @Override
    public String composeName(String name, String prefix) {
        return prefix.isEmpty() ? name : prefix + "/" + name;
    }

    @Override
    public Object addToEnvironment(String name, Object value) {
        return settings.put(name, value);
    }

    @Override
    public Object removeFromEnvironment(String name) {
        return settings.remove(name);
    }

    @Override
    public Hashtable<?, ?> getEnvironment() {
        return settings;
    }

    @Override
    public String getNameInNamespace() {
        return spell(path);
    }

    @Override
    public void close() {
        settings.clear();
    }

    @Override
    public Object lookup(Name name) throws NamingException {
        return lookup(name.toString());
    }

    @Override
    public Object lookupLink(Name name) throws NamingException {
        return lookupLink(name.toString());
    }

    @Override
    public void unbind(Name name) throws NamingException {
        unbind(name.toString());
    }

    @Override
    public Context createSubcontext(Name name) throws NamingException {
        return createSubcontext(name.toString());
    }

    @Override
    public void destroySubcontext(Name name) throws NamingException {
        destroySubcontext(name.toString());
    }

    @Override
    public NamingEnumeration<NameClassPair> list(Name name) throws NamingException {
        return list(name.toString());
    }

    @Override
    public NamingEnumeration<Binding> listBindings(Name name) throws NamingException {
        return listBindings(name.toString());
    }

    @Override
    public NameParser getNameParser(Name name) throws NamingException {
        return getNameParser(name.toString());
    }

    @Override
    public void bind(Name name, Object value) throws NamingException {
        bind(name.toString(), value);
    }

    @Override
    public void rebind(Name name, Object value) throws NamingException {
        rebind(name.toString(), value);
    }

    @Override
    public void rename(Name from, Name to) throws NamingException {
        rename(from.toString(), to.toString());
    }

    private record Listing<T>(Iterator<T> items) implements NamingEnumeration<T> {
        @Override
        public boolean hasMore() {
            return items.hasNext();
        }

        @Override
        public T next() {
            return items.next();
        }

        @Override
        public boolean hasMoreElements() {
            return hasMore();
        }

        @Override
        public T nextElement() {
            return next();
        }

        @Override
        public void close() {}
    }
}
