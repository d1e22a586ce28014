package hostel.core;

import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.IllegalClassFormatException;
import java.lang.ref.Reference;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * The class loader of an app, of the common folder or of a bundle. It has no search order of its
 * own: C says who defines each name ({@link Lookup}), and this class does what needs Java objects.
 * URLClassLoader's own path holds only what someone adds through addURL.
 */
public final class WebAppClassLoader extends URLClassLoader {
    private static final boolean AGENTS = Boolean.getBoolean("hostel.agents");

    static {
        registerAsParallelCapable();
    }

    private final long peer;
    private final String label;
    private final boolean isApp;
    private final Origins origins;
    private final List<ClassFileTransformer> transformers = new CopyOnWriteArrayList<>();

    /** This loader, or the one of which it is a throwaway copy, whose peer it thus keeps alive. */
    private WebAppClassLoader original = this;

    private volatile boolean hasAddedUrls;
    private volatile boolean stopped;

    /** The app's java.util.logging loggers, once it has any: see AppLogManager. */
    volatile AutoCloseable loggers;

    private WebAppClassLoader(
            long peer, String label, boolean isApp, ClassLoader parent, int sources) {
        super(new URL[0], parent);
        this.peer = peer;
        this.label = label;
        this.isApp = isApp;
        origins = new Origins(this, peer, sources);
    }

    /**
     * Before JDK 24 a URLClassLoader keeps the domains of all code on its maker's stack. A shared
     * loader is made at first need, and would thus pin the app that needed it.
     */
    @SuppressWarnings("removal")
    private static ClassLoader create(
            long peer, String label, boolean isApp, ClassLoader parent, int sources) {
        return AccessController.doPrivileged(
                new PrivilegedAction<ClassLoader>() {
                    @Override
                    public ClassLoader run() {
                        return new WebAppClassLoader(peer, label, isApp, parent, sources);
                    }
                });
    }

    /** The loader of the app that this thread works for, going by its context loader, or null. */
    public static WebAppClassLoader current() {
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        for (; loader != null; loader = loader.getParent()) {
            if (loader instanceof WebAppClassLoader ours && ours.isApp) {
                return ours.original;
            }
        }
        return null;
    }

    /** The name of that app, or null. */
    public static String currentApp() {
        WebAppClassLoader loader = current();
        return loader == null ? null : loader.label;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        long place = Lookup.locate(peer, Objects.requireNonNull(name));
        Class<?> found;
        if (place == Lookup.NOWHERE) {
            found = findUnindexed(name);
        } else if (place == Lookup.IN_BOOTSTRAP) {
            found = Class.forName(name, false, null);
        } else if (place == Lookup.IN_PLATFORM) {
            found = getPlatformClassLoader().loadClass(name);
        } else if (place == Lookup.IN_SYSTEM) {
            found = getSystemClassLoader().loadClass(name);
            if (name.endsWith(".servlet.jsp.JspFactory")) {
                Class.forName("hostel." + name.substring(0, name.indexOf('.')) + ".LazyJspFactory");
            }
        } else {
            found = loadEntry(name, place);
        }
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        return found;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        long entry = Lookup.locateOwn(peer, Objects.requireNonNull(name));
        return entry == Lookup.NOWHERE ? super.findClass(name) : loadEntry(name, entry);
    }

    /** Finds a class that no source holds: generated at run time, or from addURL or an agent. */
    private Class<?> findUnindexed(String name) {
        Class<?> found = findLoadedClass(name);
        try {
            if (found == null && hasAddedUrls) {
                synchronized (getClassLoadingLock(name)) {
                    found = findLoadedClass(name);
                    found = found != null ? found : super.findClass(name);
                }
            }
        } catch (ClassNotFoundException absent) {
            found = null;
        }
        if (found == null && getParent() instanceof WebAppClassLoader parent) {
            if (Lookup.locate(parent.peer, name) != Lookup.NOWHERE) {
                return null; // the parent has it, so it is this loader's wires that rule it out
            }
            found = parent.findUnindexed(name);
            // The parent also lists classes that it only asked for, which may be hidden from here.
            return found == null || Agents.isHostClass(name) && found.getClassLoader() != parent
                    ? null
                    : found;
        }
        return found == null && AGENTS ? Agents.findClass(name) : found;
    }

    private Class<?> loadEntry(String name, long entry) throws ClassNotFoundException {
        int position = Lookup.position(peer, entry);
        if (position < 0) {
            Class<?> known = findLoadedClass(name);
            return known != null ? known : Lookup.owner(entry).loadEntry(name, entry);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> known = findLoadedClass(name);
            if (known != null) {
                return known;
            }
            if (stopped) {
                throw new ClassNotFoundException(name + " (" + label + " has been stopped)");
            }
            try {
                return define(name, entry, position);
            } catch (IOException | IllegalClassFormatException failure) {
                throw new ClassNotFoundException(name, failure);
            }
        }
    }

    private Class<?> define(String name, long entry, int position)
            throws IOException, IllegalClassFormatException {
        String packageName = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        ProtectionDomain domain = origins.domain(position);
        boolean admitted = origins.admitted.get(packageName) == domain;
        if (admitted && transformers.isEmpty() && original == this) {
            // defineClass would repeat its checks, and needs the bytes on the heap.
            return Lookup.define(peer, entry, name, this, domain);
        }
        if (!admitted && !packageName.isEmpty()) {
            origins.enterPackage(packageName, entry, position);
        }
        Origins.Code code = origins.read(name, entry, position);
        byte[] bytes = transform(name.replace('.', '/'), code.domain(), code.bytes());
        Class<?> defined = findLoadedClass(name); // a transformer may have needed it
        if (defined == null) {
            defined = defineClass(name, bytes, 0, bytes.length, code.domain());
            origins.admitted.put(packageName, code.domain());
            if (original == this) {
                Lookup.countClass(peer, position);
            }
        }
        return defined;
    }

    /** The package of that name, which gets these headers unless it is defined already. */
    Package packageFor(String name, String[] headers, URL sealBase) {
        Package known = getDefinedPackage(name);
        try {
            return known != null
                    ? known
                    : definePackage(
                            name,
                            headers[0],
                            headers[1],
                            headers[2],
                            headers[3],
                            headers[4],
                            headers[5],
                            sealBase);
        } catch (IllegalArgumentException definedMeanwhile) {
            return getDefinedPackage(name);
        }
    }

    /** Has each class that this loader defines from now on pass through the transformer. */
    public void addTransformer(ClassFileTransformer transformer) {
        if (!transformers.contains(Objects.requireNonNull(transformer))) {
            transformers.add(transformer);
        }
    }

    public void removeTransformer(ClassFileTransformer transformer) {
        transformers.remove(transformer);
    }

    /** A loader of the same classes with no transformers, in which a weaver can look them over. */
    public ClassLoader getThrowawayClassLoader() {
        WebAppClassLoader copy =
                new WebAppClassLoader(peer, label, isApp, getParent(), origins.count());
        copy.original = original;
        return copy;
    }

    private byte[] transform(String internalName, ProtectionDomain domain, byte[] code)
            throws IllegalClassFormatException {
        for (ClassFileTransformer transformer : transformers) {
            byte[] changed = transformer.transform(this, internalName, null, domain, code);
            code = changed == null ? code : changed;
        }
        return code;
    }

    @Override
    public URL getResource(String name) {
        long entry = Lookup.locateResource(peer, checked(name));
        return entry != Lookup.NOWHERE ? urlOf(entry, name) : first(addedResources(name, false));
    }

    private static URL first(List<URL> urls) {
        return urls.isEmpty() ? null : urls.get(0);
    }

    /** Those that no source holds, as findUnindexed has it for classes. */
    private List<URL> addedResources(String name, boolean ownOnly) {
        List<URL> urls = new ArrayList<>();
        try {
            if (hasAddedUrls) {
                urls.addAll(Collections.list(super.findResources(name)));
            }
            if (!ownOnly && getParent() instanceof WebAppClassLoader parent) {
                urls.addAll(parent.addedResources(name, false));
            } else if (!ownOnly && AGENTS) {
                urls.addAll(Agents.resources(name));
            }
        } catch (IOException failure) {
            warnUnreadable(name, failure);
        }
        return urls;
    }

    private void warnUnreadable(String name, Exception failure) {
        Log.write(Log.WARNING, isApp ? label : null, "cannot read " + name + ": " + failure);
    }

    @Override
    public Enumeration<URL> getResources(String name) {
        return Collections.enumeration(resources(name, false));
    }

    @Override
    public Enumeration<URL> findResources(String name) {
        return Collections.enumeration(resources(name, true));
    }

    @Override
    public URL findResource(String name) {
        return first(resources(name, true));
    }

    private List<URL> resources(String name, boolean ownOnly) {
        List<URL> urls = new ArrayList<>();
        for (long entry : Lookup.locateResources(peer, checked(name))) {
            if (!ownOnly || Lookup.position(peer, entry) >= 0) {
                urls.add(urlOf(entry, name));
            }
        }
        urls.addAll(addedResources(name, ownOnly));
        return urls;
    }

    @Override
    public InputStream getResourceAsStream(String name) {
        long entry = Lookup.locateResource(peer, checked(name));
        try {
            if (entry == Lookup.NOWHERE) {
                URL added = first(addedResources(name, false));
                return added == null ? null : added.openStream();
            }
            // As in Tomcat, so that the JSP compiler sees the classes as they will run.
            if (!transformers.isEmpty()
                    && name.endsWith(".class")
                    && Lookup.position(peer, entry) >= 0) {
                String internalName = name.substring(0, name.length() - ".class".length());
                return new ByteArrayInputStream(transform(internalName, null, Lookup.read(entry)));
            }
            Object content = Lookup.content(entry);
            if (content instanceof byte[] bytes) {
                return new ByteArrayInputStream(bytes);
            }
            return content instanceof String path
                    ? new FileInputStream(path)
                    : urlOf(entry, name).openStream();
        } catch (IOException | IllegalClassFormatException failure) {
            warnUnreadable(name, failure);
            return null;
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    private String checked(String resource) {
        if (stopped) {
            throw new IllegalStateException(
                    "cannot look for " + resource + ": " + label + " has been stopped");
        }
        return Objects.requireNonNull(resource);
    }

    private URL urlOf(long entry, String name) {
        String url = Lookup.url(entry, name.isEmpty() || name.endsWith("/"));
        Reference.reachabilityFence(this);
        return Origins.toUrl(url);
    }

    @Override
    public URL[] getURLs() {
        List<URL> urls = new ArrayList<>();
        for (int position = 0; position < origins.count(); position++) {
            urls.add(origins.location(position));
        }
        urls.addAll(Arrays.asList(super.getURLs()));
        return urls.toArray(new URL[0]);
    }

    @Override
    protected void addURL(URL url) {
        super.addURL(url);
        hasAddedUrls = true;
    }

    /** Does nothing: the host alone ends a loader. */
    @Override
    public void close() {}

    boolean isStopped() {
        return stopped;
    }

    /** From now on it defines no class and finds no resource. */
    void stop() throws IOException {
        stopped = true;
        transformers.clear();
        origins.close();
        super.close();
    }

    @Override
    public String toString() {
        return "WebAppClassLoader " + label + (stopped ? " (stopped)" : "");
    }
}
