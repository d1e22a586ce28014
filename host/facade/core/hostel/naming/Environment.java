package hostel.naming;

import hostel.core.Log;
import hostel.core.Model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

import javax.naming.CompositeName;
import javax.naming.Context;
import javax.naming.InvalidNameException;
import javax.naming.LinkRef;
import javax.naming.NamingException;

/** One app's JNDI names: what it declares, under "java:", and whatever it binds beside that. */
public final class Environment {
    static final String SCHEME = "java:";

    /** The bindings of one context. */
    record Folder(Map<String, Object> bindings) {
        Folder() {
            this(new ConcurrentSkipListMap<>());
        }

        Folder child(String name) {
            if (!(bindings.get(name) instanceof Folder)) {
                bindings.put(name, new Folder());
            }
            return (Folder) bindings.get(name);
        }
    }

    final Folder root = new Folder();
    private final Model model;
    private final List<Declared> declared = new ArrayList<>();

    /** With no model it starts empty. */
    public Environment(Model model) {
        this.model = model;
        root.child(SCHEME).child("comp").child("env");
        String[] entry;
        for (int i = 0; model != null && (entry = model.list("naming entry", i)) != null; i++) {
            try {
                declare(entry);
            } catch (InvalidNameException e) {
                Log.write(Log.WARNING, model.text("name"), entry[1] + " is not a JNDI name", e);
            }
        }
    }

    /** Reads a declared name, or an annotation's, which is relative to java:comp/env. */
    public static String absolute(String name) {
        return name.startsWith(SCHEME) ? name : "java:comp/env/" + name;
    }

    /** The steps from the root; "java:comp" and "java:/comp" are both two. */
    static List<String> steps(String name) throws InvalidNameException {
        String split =
                name.startsWith(SCHEME) ? SCHEME + "/" + name.substring(SCHEME.length()) : name;
        List<String> steps = Collections.list(new CompositeName(split).getAll());
        steps.removeAll(List.of(""));
        return steps;
    }

    private void declare(String[] entry) throws InvalidNameException {
        if (entry[0].equals("none")) {
            return;
        }
        List<String> steps = steps(absolute(entry[1]));
        String last = steps.remove(steps.size() - 1);
        Folder folder = root;
        for (String step : steps) {
            folder = folder.child(step);
        }
        if (entry[0].equals("link")) {
            folder.bindings.put(last, new LinkRef(absolute(entry[3])));
        } else {
            declared.add(new Declared(model, entry));
            folder.bindings.put(last, declared.get(declared.size() - 1));
        }
    }

    public Context open(Hashtable<?, ?> settings) {
        return new Names(this, List.of(), settings);
    }

    public Object lookup(String name) throws NamingException {
        return open(null).lookup(absolute(name));
    }

    public void close() {
        for (Declared entry : declared) {
            try {
                entry.close();
            } catch (Exception e) {
                Log.write(Log.ERROR, model.text("name"), "closing " + entry.name, e);
            }
        }
    }
}
