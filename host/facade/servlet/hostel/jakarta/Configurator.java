package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.SessionCookieConfig;
import jakarta.servlet.SessionTrackingMode;

import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Enumeration;
import java.util.EventListener;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The part of ServletContext with which code configures its app (Servlet 4.4). */
public abstract class Configurator implements ServletContext {
    final Model model;
    final Listeners listeners;
    final Injector injector;

    /** By index. Whole once the app is sealed. */
    Component[] servlets = {};

    Component[] filters = {};
    private final boolean restricted;

    /** Those of createServlet, whose annotations count when they are added as instances. */
    private final Map<Object, Object> createdServlets = new IdentityHashMap<>();

    /** Copies of what requests ask for, taken when the model is sealed. */
    private Map<String, String> params;

    private String requestEncoding;
    private String responseEncoding;

    Configurator(Model model, Listeners listeners, Injector injector, boolean restricted) {
        this.model = model;
        this.listeners = listeners;
        this.injector = injector;
        this.restricted = restricted;
    }

    abstract Context main();

    final void seal() {
        requestEncoding = getRequestCharacterEncoding();
        responseEncoding = getResponseCharacterEncoding();
        params = params();
        component(true, model.list("servlet names", 0).length - 1);
        component(false, model.list("filter names", 0).length - 1);
    }

    /** Makes any that are missing up to this index. */
    final synchronized Component component(boolean servlet, int index) {
        Component[] known = servlet ? servlets : filters;
        if (index >= known.length) {
            int count = known.length;
            known = Arrays.copyOf(known, index + 1);
            for (int i = count; i <= index; i++) {
                known[i] = new Component(main(), servlet, i);
            }
            servlets = servlet ? known : servlets;
            filters = servlet ? filters : known;
        }
        return index < 0 ? null : known[index];
    }

    private void checkAllowed() {
        if (restricted) {
            throw new UnsupportedOperationException(
                    "only a listener declared in web.xml, web-fragment.xml or by @WebListener may configure the app");
        }
    }

    private void checkOpen() {
        checkAllowed();
        if (params != null) {
            throw new IllegalStateException(
                    "the app has started, so its configuration can no longer change");
        }
    }

    static String checkText(String text, String what) {
        if (text == null || text.isEmpty()) {
            throw new IllegalArgumentException(what + " is null or empty");
        }
        return text;
    }

    private Map<String, String> params() {
        Map<String, String> sealed = ((Configurator) main()).params;
        return sealed != null ? sealed : model.params("params", 0);
    }

    @Override
    public String getInitParameter(String name) {
        return params().get(name);
    }

    @Override
    public Enumeration<String> getInitParameterNames() {
        return Collections.enumeration(params().keySet());
    }

    @Override
    public boolean setInitParameter(String name, String value) {
        Objects.requireNonNull(name, "the parameter's name is null");
        checkOpen();
        return Model.put(model.id, "params", 0, name, value == null ? "" : value, false);
    }

    /** {@code given} is a class's name, a class or an instance; null for a JSP file. */
    private Component add(boolean servlet, String name, Object given, String jspFile) {
        checkOpen();
        checkText(name, "the name");
        String className =
                given instanceof String text
                        ? text
                        : given instanceof Class<?> type
                                ? type.getName()
                                : given == null ? null : given.getClass().getName();
        checkText(className == null ? jspFile : className, "what " + name + " is made of");
        int index = Model.add(model.id, servlet, name, className, jspFile);
        Component component = component(servlet, index);
        if (component != null) {
            component.given = given instanceof String ? null : given;
            if (servlet) {
                model.set(
                        "servlet from instance",
                        index,
                        given instanceof Servlet && createdServlets.remove(given) == null);
            }
        }
        return component;
    }

    @Override
    public ServletRegistration.Dynamic addServlet(String name, String className) {
        return ServletEntry.of(add(true, name, className, null));
    }

    @Override
    public ServletRegistration.Dynamic addServlet(String name, Servlet servlet) {
        return ServletEntry.of(add(true, name, servlet, null));
    }

    @Override
    public ServletRegistration.Dynamic addServlet(String name, Class<? extends Servlet> type) {
        return ServletEntry.of(add(true, name, type, null));
    }

    @Override
    public ServletRegistration.Dynamic addJspFile(String name, String jspFile) {
        return ServletEntry.of(add(true, name, null, jspFile));
    }

    @Override
    public FilterRegistration.Dynamic addFilter(String name, String className) {
        return FilterEntry.of(add(false, name, className, null));
    }

    @Override
    public FilterRegistration.Dynamic addFilter(String name, Filter filter) {
        return FilterEntry.of(add(false, name, filter, null));
    }

    @Override
    public FilterRegistration.Dynamic addFilter(String name, Class<? extends Filter> type) {
        return FilterEntry.of(add(false, name, type, null));
    }

    final <T> T create(Class<T> type) throws ServletException {
        checkAllowed();
        return injector.adopt(Injector.construct(type));
    }

    @Override
    public <T extends Servlet> T createServlet(Class<T> type) throws ServletException {
        T servlet = create(type);
        if (((Configurator) main()).params == null) {
            createdServlets.put(servlet, servlet);
        }
        return servlet;
    }

    @Override
    public <T extends Filter> T createFilter(Class<T> type) throws ServletException {
        return create(type);
    }

    @Override
    public <T extends EventListener> T createListener(Class<T> type) throws ServletException {
        checkAllowed();
        Listeners.checkKind(type);
        return create(type);
    }

    @Override
    public ServletRegistration getServletRegistration(String name) {
        return getServletRegistrations().get(name);
    }

    @Override
    public Map<String, ? extends ServletRegistration> getServletRegistrations() {
        checkAllowed();
        Map<String, ServletRegistration> all = new LinkedHashMap<>();
        for (String name : model.list("servlet names", 0)) {
            all.put(name, ServletEntry.of(component(true, all.size())));
        }
        return all;
    }

    @Override
    public FilterRegistration getFilterRegistration(String name) {
        return getFilterRegistrations().get(name);
    }

    @Override
    public Map<String, ? extends FilterRegistration> getFilterRegistrations() {
        checkAllowed();
        Map<String, FilterRegistration> all = new LinkedHashMap<>();
        for (String name : model.list("filter names", 0)) {
            all.put(name, FilterEntry.of(component(false, all.size())));
        }
        return all;
    }

    @Override
    public void addListener(String className) {
        checkOpen();
        try {
            addListener(injector.load(className, EventListener.class));
        } catch (ServletException e) {
            throw new IllegalArgumentException(e.getMessage(), e.getCause());
        }
    }

    @Override
    public void addListener(Class<? extends EventListener> type) {
        checkOpen();
        listeners.check(type);
        try {
            addListener(create(type));
        } catch (ServletException e) {
            throw new IllegalArgumentException(e.getMessage(), e.getCause());
        }
    }

    @Override
    public <T extends EventListener> void addListener(T listener) {
        checkOpen();
        listeners.check(listener.getClass());
        listeners.add(listener, false);
    }

    @Override
    public void declareRoles(String... roles) {
        checkOpen();
        if (roles == null) {
            throw new IllegalArgumentException("the roles are null");
        }
        for (String role : roles) {
            model.set("roles", 0, checkText(role, "a role's name"));
        }
    }

    @Override
    public SessionCookieConfig getSessionCookieConfig() {
        checkAllowed();
        return new SessionCookie(model);
    }

    @Override
    public void setSessionTrackingModes(Set<SessionTrackingMode> modes) {
        checkOpen();
        int bits = 0;
        for (SessionTrackingMode mode : modes) {
            if (mode == SessionTrackingMode.SSL) {
                throw new IllegalArgumentException("sessions cannot be tracked by SSL");
            }
            bits |= 1 << mode.ordinal();
        }
        model.set("session tracking", 0, bits);
    }

    @Override
    public Set<SessionTrackingMode> getDefaultSessionTrackingModes() {
        return EnumSet.of(SessionTrackingMode.COOKIE, SessionTrackingMode.URL);
    }

    @Override
    public Set<SessionTrackingMode> getEffectiveSessionTrackingModes() {
        int bits = model.number("session tracking", 0);
        Set<SessionTrackingMode> modes = EnumSet.noneOf(SessionTrackingMode.class);
        for (SessionTrackingMode mode : SessionTrackingMode.values()) {
            if ((bits & 1 << mode.ordinal()) != 0) {
                modes.add(mode);
            }
        }
        return modes;
    }

    @Override
    public int getSessionTimeout() {
        return model.number("session timeout", 0);
    }

    @Override
    public void setSessionTimeout(int minutes) {
        checkOpen();
        model.set("session timeout", 0, minutes);
    }

    @Override
    public String getRequestCharacterEncoding() {
        return params != null ? requestEncoding : model.text("request encoding");
    }

    @Override
    public void setRequestCharacterEncoding(String encoding) {
        checkOpen();
        model.set("request encoding", 0, encoding);
    }

    @Override
    public String getResponseCharacterEncoding() {
        return params != null ? responseEncoding : model.text("response encoding");
    }

    @Override
    public void setResponseCharacterEncoding(String encoding) {
        checkOpen();
        model.set("response encoding", 0, encoding);
    }
}
