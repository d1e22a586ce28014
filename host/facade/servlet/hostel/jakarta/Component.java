package hostel.jakarta;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.UnavailableException;

import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One servlet or filter of the model: its configuration, and the life of its instance. */
final class Component implements ServletConfig, FilterConfig {
    /** Of enum servlet_kind in host/webapp/model.h. */
    private static final int DEFAULT = 1;

    private static final int JSP = 2;
    private static final int UNSTATED_WAIT_SECONDS = 60;

    final Context context;
    final boolean isServlet;
    final int index;
    final String name;

    /** The instance or class that code registered, if any. */
    Object given;

    /** Null before the start, and while out of service. */
    volatile Servlet servlet;

    Filter filter;
    private Object instance;
    private boolean removed;
    private boolean resting;
    private long restsUntil;
    private volatile Map<String, String> params;

    Component(Context context, boolean isServlet, int index) {
        this.context = context;
        this.isServlet = isServlet;
        this.index = index;
        name = context.model.text(field("name"), index);
    }

    String field(String suffix) {
        return (isServlet ? "servlet " : "filter ") + suffix;
    }

    /** Puts it in service if it may be, and returns the servlet. A failed init is tried afresh. */
    synchronized Servlet start() throws ServletException {
        long rest = restsUntil - System.nanoTime();
        if (removed) {
            throw new UnavailableException("servlet " + name + " is out of service");
        } else if (resting && rest > 0) {
            throw new UnavailableException(
                    "servlet " + name + " is unavailable",
                    (int) TimeUnit.NANOSECONDS.toSeconds(rest) + 1);
        }
        if (instance == null) {
            ClassLoader before = context.enter();
            try {
                instance = initialise(make());
            } finally {
                Context.leave(before);
            }
        }
        if (isServlet) {
            servlet = (Servlet) instance;
            // javax: servlet = SerialServlet.around(servlet);
        } else {
            filter = (Filter) instance;
        }
        return servlet;
    }

    private Object make() throws ServletException {
        if (given instanceof Class<?> type) {
            return context.create(type);
        } else if (given != null) {
            return given;
        }
        int kind = isServlet ? context.model.number("servlet kind", index) : 0;
        if (kind == DEFAULT) {
            return new DefaultServlet();
        } else if (kind == JSP) {
            return context.pages().servlet(context.model.text("servlet jsp file", index));
        }
        Class<?> role = isServlet ? Servlet.class : Filter.class;
        return context.create(
                context.injector.load(context.model.text(field("class"), index), role));
    }

    private Object initialise(Object made) throws ServletException {
        try {
            if (isServlet) {
                ((Servlet) made).init(this);
            } else {
                ((Filter) made).init(this);
            }
            return made;
        } catch (ServletException | RuntimeException | Error e) {
            if (e instanceof UnavailableException unavailable) {
                unavailable(unavailable);
            }
            context.release(made);
            throw e;
        }
    }

    /** Requests may still be inside the instance, so it is destroyed only when the app stops. */
    synchronized void unavailable(UnavailableException cause) {
        if (removed || resting && servlet == null && restsUntil - System.nanoTime() > 0) {
            return;
        }
        int seconds = cause.getUnavailableSeconds();
        servlet = null;
        removed = cause.isPermanent();
        resting = true;
        restsUntil =
                System.nanoTime()
                        + TimeUnit.SECONDS.toNanos(seconds > 0 ? seconds : UNSTATED_WAIT_SECONDS);
    }

    synchronized void stop() {
        Object stopped = instance;
        instance = null;
        servlet = null;
        removed = true;
        if (stopped == null) {
            return;
        }
        try {
            if (isServlet) {
                ((Servlet) stopped).destroy();
            } else {
                ((Filter) stopped).destroy();
            }
        } finally {
            context.release(stopped);
        }
    }

    private Map<String, String> params() {
        if (params == null) {
            params = context.model.params(field("params"), index);
        }
        return params;
    }

    @Override
    public String getServletName() {
        return name;
    }

    @Override
    public String getFilterName() {
        return name;
    }

    @Override
    public ServletContext getServletContext() {
        return context;
    }

    @Override
    public String getInitParameter(String key) {
        return params().get(key);
    }

    @Override
    public Enumeration<String> getInitParameterNames() {
        return Collections.enumeration(params().keySet());
    }
}
