package hostel.jakarta;

import hostel.core.Log;
import hostel.core.Model;

import jakarta.servlet.Filter;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextAttributeEvent;
import jakarta.servlet.ServletContextAttributeListener;
import jakarta.servlet.ServletException;
import jakarta.servlet.UnavailableException;
import jakarta.servlet.descriptor.JspConfigDescriptor;

import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.util.Arrays;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** An app's ServletContext, and the request side's way to its servlets, filters and listeners. */
public final class Context extends Configurator {
    /** Jasper's runtime asks for this, in a precompiled page too. */
    private static final String INSTANCE_MANAGER = "org.apache.tomcat.InstanceManager";

    /** The address of its struct context. */
    final long handle;

    final ClassLoader loader;
    final String name;
    final Sessions sessions;
    private final String path;
    private final Map<String, Object> attributes;
    private final Context main;
    private Pages pages;

    Context(Model model, long handle, long store, long webapp) {
        super(model, new Listeners(), new Injector(model), false);
        this.handle = handle;
        main = this;
        loader = model.loader;
        name = model.text("name");
        path = model.text("context path");
        attributes = new ConcurrentHashMap<>();
        attributes.put(TEMPDIR, new File(model.text("temp dir")));
        String[] libraries = model.list("ordered libs", 0);
        if (libraries != null) {
            attributes.put(ORDERED_LIBS, List.of(libraries));
        }
        sessions = new Sessions(this, store, webapp);
    }

    /** The view for a listener that the app did not declare, which may not configure the app. */
    Context(Context main) {
        super(main.model, main.listeners, main.injector, true);
        this.main = main;
        handle = main.handle;
        loader = main.loader;
        name = main.name;
        path = main.path;
        attributes = main.attributes;
        sessions = main.sessions;
    }

    @Override
    Context main() {
        return main;
    }

    /** Starts it if need be. Throws UnavailableException while it is out of service. */
    Servlet servlet(int index) throws ServletException {
        Servlet servlet = servlets[index].servlet;
        return servlet != null ? servlet : servlets[index].start();
    }

    void unavailable(int index, UnavailableException cause) {
        servlets[index].unavailable(cause);
    }

    String servletName(int index) {
        return servlets[index].name;
    }

    Filter filter(int index) {
        return filters[index].filter;
    }

    void release(Object object) {
        injector.release(object);
    }

    /** Makes the app's loader the thread's, and returns the one to pass to {@link #leave}. */
    ClassLoader enter() {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        return before;
    }

    static void leave(ClassLoader before) {
        Thread.currentThread().setContextClassLoader(before);
    }

    /** Starts the JSP engine at the first call. */
    Pages pages() {
        synchronized (injector) {
            if (pages == null) {
                pages = Pages.start(this, model, injector);
            }
            return pages;
        }
    }

    @Override
    public String getContextPath() {
        return path;
    }

    @Override
    public ServletContext getContext(String uriPath) {
        // Under the root app, any longer path may be another app's.
        boolean own = path.isEmpty() ? "/".equals(uriPath) : (uriPath + "/").startsWith(path + "/");
        return own ? this : null;
    }

    @Override
    public int getMajorVersion() {
        return 6; // jakarta-only
        // javax: return 4;
    }

    @Override
    public int getMinorVersion() {
        int minor = 0;
        // servlet61-begin
        minor = 1;
        // servlet61-end
        return minor;
    }

    @Override
    public int getEffectiveMajorVersion() {
        return model.number("major version", 0);
    }

    @Override
    public int getEffectiveMinorVersion() {
        return model.number("minor version", 0);
    }

    @Override
    public String getServerInfo() {
        return model.text("server info");
    }

    @Override
    public String getVirtualServerName() {
        return "hostel/localhost";
    }

    @Override
    public String getServletContextName() {
        return model.text("display name");
    }

    @Override
    public ClassLoader getClassLoader() {
        return loader;
    }

    @Override
    public JspConfigDescriptor getJspConfigDescriptor() {
        return JspConfig.of(model);
    }

    @Override
    public String getMimeType(String file) {
        return file == null ? null : model.ask("mime type", file);
    }

    @Override
    public String getRealPath(String resource) {
        return resource == null ? null : model.ask("real path", resource);
    }

    @Override
    public Set<String> getResourcePaths(String folder) {
        String[] paths =
                folder == null
                        ? null
                        : Model.read(model.id, "resource paths", 0, checkSlash(folder));
        return paths == null ? null : new LinkedHashSet<>(Arrays.asList(paths));
    }

    @Override
    @SuppressWarnings("deprecation") // from JDK 20 on; URI.toURL would parse the text twice
    public URL getResource(String resource) throws MalformedURLException {
        if (resource == null) {
            throw new MalformedURLException("the path is null");
        }
        String url = model.ask("resource url", withSlash(resource));
        return url == null ? null : new URL(url);
    }

    @Override
    public InputStream getResourceAsStream(String resource) {
        Object found = resource == null ? null : Model.open(model.id, withSlash(resource));
        try {
            return found instanceof String file
                    ? new FileInputStream(file)
                    : found == null ? null : new ByteArrayInputStream((byte[]) found);
        } catch (FileNotFoundException e) {
            return null;
        }
    }

    /** The spec demands the slash, but apps lean on Tomcat's doing without. */
    private static String withSlash(String resource) {
        return resource.startsWith("/") ? resource : "/" + resource;
    }

    private static String checkSlash(String resource) {
        if (!resource.startsWith("/")) {
            throw new IllegalArgumentException(
                    "the path \"" + resource + "\" does not start with /");
        }
        return resource;
    }

    @Override
    public RequestDispatcher getRequestDispatcher(String target) {
        return target == null || !model.isRunning()
                ? null
                : Dispatcher.forPath(main, checkSlash(target));
    }

    @Override
    public RequestDispatcher getNamedDispatcher(String servlet) {
        return servlet == null || !model.isRunning() ? null : Dispatcher.forName(main, servlet);
    }

    @Override
    public void log(String message) {
        Log.write(Log.INFO, name, String.valueOf(message));
    }

    @Override
    public void log(String message, Throwable thrown) {
        Log.write(Log.ERROR, name, String.valueOf(message), thrown);
    }

    @Override
    public Object getAttribute(String key) {
        Object value = attributes.get(key);
        return value == null && key.equals(INSTANCE_MANAGER) ? main.pages() : value;
    }

    @Override
    public Enumeration<String> getAttributeNames() {
        return Collections.enumeration(List.copyOf(attributes.keySet()));
    }

    @Override
    public void setAttribute(String key, Object value) {
        Objects.requireNonNull(key, "the attribute's name is null");
        Object old = value == null ? attributes.remove(key) : attributes.put(key, value);
        if (listeners.contextAttribute.length > 0 && (old != null || value != null)) {
            tell(
                    listeners.contextAttribute,
                    old == null
                            ? ServletContextAttributeListener::attributeAdded
                            : value == null
                                    ? ServletContextAttributeListener::attributeRemoved
                                    : ServletContextAttributeListener::attributeReplaced,
                    new ServletContextAttributeEvent(main, key, old == null ? value : old));
        }
    }

    /** A listener that fails keeps neither the others nor the caller from going on. */
    <L, E> void tell(L[] audience, BiConsumer<L, E> method, E event) {
        for (L listener : audience) {
            try {
                method.accept(listener, event);
            } catch (RuntimeException e) {
                log("listener " + listener.getClass().getName() + " failed", e);
            }
        }
    }

    @Override
    public void removeAttribute(String key) {
        setAttribute(key, null);
    }

    /* javax-begin
    @Override
    @Deprecated
    public Servlet getServlet(String servlet) {
        return null; // as the API prescribes for these three
    }

    @Override
    @Deprecated
    public Enumeration<Servlet> getServlets() {
        return Collections.emptyEnumeration();
    }

    @Override
    @Deprecated
    public Enumeration<String> getServletNames() {
        return Collections.emptyEnumeration();
    }

    @Override
    @Deprecated
    public void log(Exception thrown, String message) {
        log(message, thrown);
    }
    javax-end */
}
