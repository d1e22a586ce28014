package hostel.core;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.net.URL;
import java.security.Provider;
import java.security.Security;
import java.sql.DriverAction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.jar.JarFile;

import javax.imageio.spi.IIORegistry;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;

/**
 * Undoes what an app left in the JDK that would pin its loader: docs/unloading.md lists the steps.
 * A registry that nobody has used is left unloaded.
 */
final class Cleanup {
    /** JVM-wide defaults that an app can set: the class, then its static field. */
    private static final String[][] DEFAULTS = {
        {"java.lang.Thread", "defaultUncaughtExceptionHandler"},
        {"java.net.Authenticator", "theAuthenticator"},
        {"java.net.CookieHandler", "cookieHandler"},
        {"java.net.ResponseCache", "theResponseCache"},
        {"java.net.URL", "factory"},
        {"java.sql.DriverManager", "logWriter"},
        {"java.util.TimeZone", "defaultTimeZone"},
        {"javax.net.ssl.HttpsURLConnection", "defaultSSLSocketFactory"},
        {"javax.net.ssl.SSLContext", "defaultContext"},
        {"javax.security.auth.login.Configuration", "configuration"},
    };

    private interface Step {
        void run() throws Exception;
    }

    private final WebAppClassLoader loader;
    private final String app;
    private final Pins pins;

    private Cleanup(WebAppClassLoader loader, String app) {
        this.loader = loader;
        this.app = app;
        pins = new Pins(loader);
    }

    /** Returns whether the host's threads are to be renewed. */
    static boolean release(WebAppClassLoader loader, String app) throws IOException {
        Thread thread = Thread.currentThread();
        ClassLoader outer = thread.getContextClassLoader();
        // What the app's code prints from here on is still its own.
        thread.setContextClassLoader(loader);
        try {
            new Cleanup(loader, app).run();
        } finally {
            thread.setContextClassLoader(outer == loader ? null : outer);
            loader.stop();
        }
        return !isSkipped("host-threads");
    }

    private void run() {
        ThreadCleanup threads = new ThreadCleanup(pins, app);
        step("shutdown-hooks", threads::runShutdownHooks);
        step("rmi", this::unexportRemotes);
        step("timers", threads::purgeTimers);
        step("executors", threads::stopExecutors);
        step("threads", threads::interruptThreads);
        step("jdbc-drivers", this::deregisterDrivers);
        step("mbeans", this::unregisterMBeans);
        step("mbean-listeners", this::removeMBeanListeners);
        step("security-providers", this::removeProviders);
        step("image-providers", this::removeImageProviders);
        step("defaults", this::resetDefaults);
        step("loggers", this::closeLoggers);
        step("caches", this::flushCaches);
        step("jar-handles", this::forgetJars);
        step("thread-groups", threads::destroyGroups);
        step("inherited", threads::dropInherited);
        step("thread-locals", threads::clearThreadLocals);
    }

    private static boolean isSkipped(String step) {
        String skipped = System.getProperty("hostel.skipCleanups", "").replace(" ", "");
        return List.of(skipped.split(",")).contains(step);
    }

    private void step(String name, Step step) {
        try {
            if (!isSkipped(name)) {
                step.run();
            }
        } catch (Throwable failure) {
            Log.write(Log.WARNING, app, "the clean-up of " + name + " failed", failure);
        }
    }

    /** Takes what pins the loader out of a collection, which may be null, and returns it. */
    private <T> List<T> removePins(Collection<T> items) throws IllegalAccessException {
        List<T> removed = new ArrayList<>();
        for (T item : items == null ? List.<T>of() : new ArrayList<>(items)) {
            if (pins.holds(item) && items.remove(item)) {
                removed.add(item);
            }
        }
        return removed;
    }

    /** DriverManager.deregisterDriver would serve only a caller inside the app. */
    private void deregisterDrivers() throws IllegalAccessException {
        List<Object> drivers =
                Internals.get(Internals.inUse("java.sql.DriverManager"), "registeredDrivers");
        for (Object driver : removePins(drivers)) {
            if (Internals.get(driver, "da") instanceof DriverAction action) {
                step("jdbc-drivers", action::deregister);
            }
        }
    }

    private void unregisterMBeans() throws Exception {
        if (Internals.inUse("javax.management.MBeanServerFactory") == null) {
            return;
        }
        for (MBeanServer server : MBeanServerFactory.findMBeanServer(null)) {
            Object repository = Internals.get(server, "mbsInterceptor", "repository");
            for (ObjectName name : server.queryNames(null, null)) {
                Object bean =
                        repository == null ? null : Internals.call(repository, "retrieve", name);
                // The JDK wraps a bean that is not dynamic by itself.
                if (pins.owns(bean)
                        || pins.owns(Internals.get(bean, "resource"))
                        || pins.owns(Internals.get(bean, "mbean", "resource"))
                        || pins.owns(Internals.get(bean, "managedResource"))) {
                    step("mbeans", () -> server.unregisterMBean(name)); // it may object
                }
            }
        }
    }

    private void removeMBeanListeners() throws IllegalAccessException {
        if (Internals.inUse("sun.management.NotificationEmitterSupport") == null) {
            return;
        }
        List<Object> emitters = new ArrayList<>(ManagementFactory.getGarbageCollectorMXBeans());
        emitters.add(ManagementFactory.getMemoryMXBean());
        for (Object emitter : emitters) {
            synchronized (Internals.<Object>get(emitter, "listenerLock")) {
                List<Object> kept =
                        new ArrayList<>(Internals.<List<Object>>get(emitter, "listenerList"));
                removePins(kept);
                Internals.set(emitter, "listenerList", kept);
            }
        }
    }

    /** Security.getProviders would start every provider that the JDK has. */
    private void removeProviders() throws IllegalAccessException {
        Object[] configs =
                Internals.get(
                        Internals.inUse("sun.security.jca.Providers"), "providerList", "configs");
        for (Object config : configs == null ? new Object[0] : configs) {
            if (Internals.get(config, "provider") instanceof Provider provider
                    && pins.owns(provider)) {
                Security.removeProvider(provider.getName());
            }
        }
    }

    private void removeImageProviders() throws IllegalAccessException {
        if (Internals.inUse("javax.imageio.spi.IIORegistry") == null) {
            return;
        }
        IIORegistry registry = IIORegistry.getDefaultInstance();
        List<Object> providers = new ArrayList<>();
        for (Iterator<Class<?>> kinds = registry.getCategories(); kinds.hasNext(); ) {
            registry.getServiceProviders(kinds.next(), false).forEachRemaining(providers::add);
        }
        providers.stream().filter(pins::owns).forEach(registry::deregisterServiceProvider);
        for (Object kind : Internals.<Map<?, ?>>get(registry, "categoryMap").values()) {
            Map<?, ?> contexts = Internals.get(kind, "accMap");
            for (Object context : contexts == null ? new Object[0] : contexts.values().toArray()) {
                pins.emptyContext(context);
            }
        }
    }

    private void unexportRemotes() throws ReflectiveOperationException, IOException {
        Class<?> table = Internals.inUse("sun.rmi.transport.ObjectTable");
        if (table == null) {
            return;
        }
        List<Object> targets;
        synchronized (Internals.<Object>get(table, "tableLock")) {
            targets = new ArrayList<>(Internals.<Map<?, Object>>get(table, "objTable").values());
        }
        for (Object target : targets) {
            Object remote = Internals.call(target, "getImpl");
            if (remote != null && pins.owns(Internals.get(target, "ccl"))) {
                Internals.call(table, "unexportObject", remote, true);
            }
        }
        // An endpoint is remembered for good, with the socket factories that it was made with.
        Map<?, ?> endpoints =
                Internals.get(
                        Internals.inUse("sun.rmi.transport.tcp.TCPEndpoint"), "localEndpoints");
        if (endpoints == null) {
            return;
        }
        synchronized (endpoints) {
            for (Object key : endpoints.keySet().toArray()) {
                if (pins.holds(key)
                        && endpoints.remove(key) instanceof List<?> same
                        && Internals.get(same.get(0), "transport", "server")
                                instanceof ServerSocket listener) {
                    listener.close();
                }
            }
        }
    }

    private void resetDefaults() throws ReflectiveOperationException {
        for (String[] place : DEFAULTS) {
            Class<?> type = Internals.inUse(place[0]);
            if (pins.holds(Internals.get(type, place[1]))) {
                Internals.set(type, place[1], null);
            }
        }
        restore("java.net.ProxySelector", "theProxySelector", "sun.net.spi.DefaultProxySelector");
        restore(
                "javax.net.ssl.HttpsURLConnection",
                "defaultHostnameVerifier",
                "javax.net.ssl.HttpsURLConnection$DefaultHostnameVerifier");
        removePins(Internals.<Map<?, ?>>get(URL.class, "handlers").values());
        removePins(System.getProperties().values());
        // AWT and ImageIO remember the context loader of their first caller.
        Object desktop = Internals.get(Internals.inUse("sun.awt.AppContext"), "mainAppContext");
        Map<?, ?> services = Internals.get(desktop, "table");
        dropLoader(desktop, "contextClassLoader");
        for (Object service : services == null ? new Object[0] : services.values().toArray()) {
            dropLoader(service, "classLoader");
        }
        if (pins.holds(System.out) || pins.holds(System.err)) {
            Log.takeStreams();
        }
    }

    private void dropLoader(Object holder, String field) throws IllegalAccessException {
        if (pins.owns(Internals.get(holder, field))) {
            Internals.set(holder, field, ClassLoader.getSystemClassLoader());
        }
    }

    /** For a default that may not be null, and starts as an instance of {@code initial}. */
    private void restore(String holder, String field, String initial)
            throws ReflectiveOperationException {
        Class<?> type = Internals.inUse(holder);
        if (pins.holds(Internals.get(type, field))) {
            var constructor = Class.forName(initial).getDeclaredConstructor();
            Internals.unlock(constructor);
            Internals.set(type, field, constructor.newInstance());
        }
    }

    private void closeLoggers() throws Exception {
        if (loader.loggers != null) {
            loader.loggers.close();
        }
    }

    /** These hold classes softly, which would delay the collection by hours. */
    private void flushCaches() throws IllegalAccessException {
        if (Internals.inUse("java.util.ResourceBundle") != null) {
            ResourceBundle.clearCache(loader);
        }
        if (Internals.inUse("java.beans.Introspector") != null) {
            java.beans.Introspector.flushCaches();
        }
        // The method handles that all records share remember their last adaptation.
        for (String handle :
                List.of(
                        "OBJECT_EQ",
                        "OBJECTS_EQUALS",
                        "OBJECTS_HASHCODE",
                        "OBJECTS_TOSTRING",
                        "CLASS_IS_INSTANCE")) {
            Object shared =
                    Internals.get(Internals.inUse("java.lang.runtime.ObjectMethods"), handle);
            if (shared != null) {
                Internals.set(shared, "asTypeCache", null);
                Internals.set(shared, "asTypeSoftCache", null);
            }
        }
    }

    /** A jar: URL keeps its file open for good, and would go on serving a replaced jar. */
    private void forgetJars() throws Exception {
        Class<?> factory = Internals.inUse("sun.net.www.protocol.jar.JarFileFactory");
        if (factory == null) {
            return;
        }
        List<String> paths = new ArrayList<>();
        for (URL source : loader.getURLs()) {
            paths.add(source.toURI().getPath());
        }
        // Another loader may be reading the same file, so the collector does the closing.
        synchronized (Internals.<Object>get(factory, "instance")) {
            Internals.<Map<?, JarFile>>get(factory, "fileCache")
                    .values()
                    .removeIf(jar -> paths.contains(jar.getName()));
            Internals.<Map<JarFile, ?>>get(factory, "urlCache")
                    .keySet()
                    .removeIf(jar -> paths.contains(jar.getName()));
        }
    }
}
