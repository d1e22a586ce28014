package hostel.jakarta;

import static jakarta.servlet.RequestDispatcher.*;

import hostel.core.Call;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.RequestDispatcher;
import jakarta.servlet.http.*;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** A request as the target of a dispatch sees it. */
final class Dispatched extends HttpServletRequestWrapper {
    private static final List<String> OWN_ATTRIBUTES =
            List.of(
                    INCLUDE_REQUEST_URI,
                    INCLUDE_CONTEXT_PATH,
                    INCLUDE_SERVLET_PATH,
                    INCLUDE_PATH_INFO,
                    INCLUDE_QUERY_STRING,
                    INCLUDE_MAPPING,
                    FORWARD_REQUEST_URI,
                    FORWARD_CONTEXT_PATH,
                    FORWARD_SERVLET_PATH,
                    FORWARD_PATH_INFO,
                    FORWARD_QUERY_STRING,
                    FORWARD_MAPPING);
    private static final int FORWARD = 6; // where the forward attributes start

    final Request base;
    private final Context context;
    private final DispatcherType type;
    private final Route shown; // null keeps the paths as they were
    private final String method;
    private final String addedQuery;
    private final Object[] attributes = new Object[2 * FORWARD];
    private Parameters parameters;

    Dispatched(
            Context context,
            HttpServletRequest inner,
            HttpServletRequest outermost,
            DispatcherType type,
            Route route,
            String method) {
        super(inner);
        this.context = context;
        this.type = type;
        this.method = method;
        base =
                inner instanceof Dispatched earlier
                        ? earlier.base
                        : inner instanceof Request own ? own : null;
        shown = type == DispatcherType.INCLUDE ? null : route;
        addedQuery = route == null ? null : route.query;
        if (inner instanceof Dispatched earlier) {
            System.arraycopy(earlier.attributes, FORWARD, attributes, FORWARD, FORWARD);
        }
        if (route != null && type == DispatcherType.INCLUDE) {
            Object[] target = {
                route.uri, route.contextPath, route.servletPath, route.pathInfo, route.query, route
            };
            System.arraycopy(target, 0, attributes, 0, FORWARD);
        } else if (route != null && type != DispatcherType.ASYNC && attributes[FORWARD] == null) {
            System.arraycopy(pathsOf(outermost), 0, attributes, FORWARD, FORWARD);
        }
    }

    static Object[] pathsOf(HttpServletRequest request) {
        return new Object[] {
            request.getRequestURI(),
            request.getContextPath(),
            request.getServletPath(),
            request.getPathInfo(),
            request.getQueryString(),
            request.getHttpServletMapping()
        };
    }

    private static int placeOf(String name) {
        return name != null && name.startsWith("jakarta.servlet.")
                ? OWN_ATTRIBUTES.indexOf(name)
                : -1;
    }

    @Override
    public Object getAttribute(String name) {
        int place = placeOf(name);
        boolean inherited =
                place < 0
                        || (place >= FORWARD
                                && attributes[FORWARD] == null
                                && attributes[place] == null);
        return inherited ? super.getAttribute(name) : attributes[place];
    }

    @Override
    public void setAttribute(String name, Object value) {
        int place = placeOf(name);
        if (place < 0) {
            super.setAttribute(name, value);
        } else {
            attributes[place] = value;
        }
    }

    @Override
    public void removeAttribute(String name) {
        if (placeOf(name) < 0) {
            super.removeAttribute(name);
        } else {
            setAttribute(name, null);
        }
    }

    @Override
    public Enumeration<String> getAttributeNames() {
        List<String> names = Collections.list(super.getAttributeNames());
        names.removeAll(OWN_ATTRIBUTES);
        for (String name : OWN_ATTRIBUTES) {
            if (getAttribute(name) != null) {
                names.add(name);
            }
        }
        return Collections.enumeration(names);
    }

    private Parameters merged() {
        if (parameters == null) {
            Charset charset = Request.charsetOr(getCharacterEncoding(), StandardCharsets.UTF_8);
            String[] added = Call.unpack(Call.parseQuery(addedQuery.getBytes(charset)), charset);
            parameters = new Parameters(added, super.getParameterMap());
        }
        return parameters;
    }

    @Override
    public String getParameter(String name) {
        return addedQuery == null ? super.getParameter(name) : merged().first(name);
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        return addedQuery == null ? super.getParameterMap() : merged().map();
    }

    @Override
    public String[] getParameterValues(String name) {
        return addedQuery == null ? super.getParameterValues(name) : merged().values(name);
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return addedQuery == null
                ? super.getParameterNames()
                : Collections.enumeration(merged().map().keySet());
    }

    @Override
    public String getQueryString() {
        return shown == null || shown.query == null ? super.getQueryString() : shown.query;
    }

    @Override
    public HttpServletMapping getHttpServletMapping() {
        return shown == null ? super.getHttpServletMapping() : shown;
    }

    @Override
    public RequestDispatcher getRequestDispatcher(String path) {
        return Dispatcher.relative(context, this, path);
    }

    @Override
    public DispatcherType getDispatcherType() {
        return type;
    }

    @Override
    public String getMethod() {
        return method == null ? super.getMethod() : method;
    }

    @Override
    public String getRequestURI() {
        return shown == null ? super.getRequestURI() : shown.uri;
    }

    @Override
    public StringBuffer getRequestURL() {
        return RequestHead.urlOf(this);
    }

    @Override
    public String getContextPath() {
        return shown == null ? super.getContextPath() : shown.contextPath;
    }

    @Override
    public String getServletPath() {
        return shown == null ? super.getServletPath() : shown.servletPath;
    }

    @Override
    public String getPathInfo() {
        return shown == null ? super.getPathInfo() : shown.pathInfo;
    }

    @Override
    public String getPathTranslated() {
        return RequestHead.translate(context, getPathInfo());
    }
}
