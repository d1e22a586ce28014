package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import java.io.IOException;

/** Forwards, includes, and the host's own dispatches: to error pages, logins and async targets. */
final class Dispatcher implements RequestDispatcher {
    private final Context context;
    private final Route route; // null for a dispatch by name
    private final int servletLink;
    private final String unresolved; // a path that was asked for while the app was starting

    private Dispatcher(Context context, Route route, int servletLink, String unresolved) {
        this.unresolved = unresolved;
        this.context = context;
        this.route = route;
        this.servletLink = servletLink;
    }

    static Dispatcher forPath(Context context, String path) {
        if (path == null) {
            return null;
        }
        byte[] packed = Call.resolve(context.model.id, path);
        if (packed == null || packed.length == 0) {
            return packed == null ? null : new Dispatcher(context, null, 0, path);
        }
        Route route = new Route(packed);
        return new Dispatcher(context, route, route.servletLink, null);
    }

    static Dispatcher forName(Context context, String name) {
        int link = name == null ? -1 : Call.namedLink(context.model.id, name);
        return link < 0 ? null : new Dispatcher(context, null, link, null);
    }

    static Dispatcher required(Context context, String path) {
        Dispatcher dispatcher = path.startsWith("/") ? forPath(context, path) : null;
        if (dispatcher == null) {
            throw new IllegalArgumentException("no path inside the app: " + path);
        }
        return dispatcher;
    }

    /** A relative path starts from the folder of the page that is running. */
    static Dispatcher relative(Context context, HttpServletRequest from, String path) {
        if (path == null || path.startsWith("/")) {
            return forPath(context, path);
        }
        String current = currentPath(from);
        String folder = current.substring(0, current.lastIndexOf('/') + 1);
        return forPath(context, (folder.isEmpty() ? "/" : Call.encodePath(folder)) + path);
    }

    /** The decoded path of the page that is running, be it included or not. */
    static String currentPath(HttpServletRequest request) {
        Object included = request.getAttribute(INCLUDE_SERVLET_PATH);
        return included != null
                ? Route.join(included, request.getAttribute(INCLUDE_PATH_INFO))
                : Route.join(request.getServletPath(), request.getPathInfo());
    }

    static void showLoginPage(Request request, ServletResponse response)
            throws ServletException, IOException {
        required(request.context, request.call.text(Call.LOGIN_PAGE))
                .forward(DispatcherType.FORWARD, "GET", request, response);
    }

    void showError(Request request, Response response) throws ServletException, IOException {
        String method = null;
        // servlet61-begin
        method = "GET";
        // servlet61-end
        if (response.output.committed) {
            include(request, response);
        } else {
            forward(DispatcherType.ERROR, method, request, response);
        }
    }

    @Override
    public void forward(ServletRequest request, ServletResponse response)
            throws ServletException, IOException {
        forward(DispatcherType.FORWARD, null, request, response);
    }

    private void forward(
            DispatcherType type, String method, ServletRequest request, ServletResponse response)
            throws ServletException, IOException {
        if (response.isCommitted()) {
            throw new IllegalStateException("cannot forward after the response has been committed");
        }
        response.resetBuffer();
        dispatch(type, method, request, response);
        if (request.isAsyncStarted()) {
            return;
        }
        if (response instanceof Response own) {
            own.output.suspended = true;
            return;
        }
        // A wrapper may hold output of its own, which only closing it sets free.
        try {
            try {
                response.getWriter().close();
            } catch (IllegalStateException usesStream) {
                response.getOutputStream().close();
            }
        } catch (IllegalStateException | IOException nothingLeftToClose) {
            return;
        }
    }

    @Override
    public void include(ServletRequest request, ServletResponse response)
            throws ServletException, IOException {
        ServletResponseWrapper above = null;
        ServletResponse below = response;
        while (below instanceof ServletResponseWrapper wrapper && !(below instanceof Included)) {
            above = wrapper;
            below = wrapper.getResponse();
        }
        ServletResponse included =
                below instanceof HttpServletResponse http && !(below instanceof Included)
                        ? new Included(http)
                        : below;
        try {
            if (above != null) {
                above.setResponse(included);
            }
            dispatch(DispatcherType.INCLUDE, null, request, above != null ? response : included);
        } finally {
            if (above != null && above.getResponse() == included) {
                above.setResponse(below);
            }
        }
    }

    /** Slips the new paths in beneath the app's wrappers, so that the target is given those. */
    void dispatch(
            DispatcherType type, String method, ServletRequest request, ServletResponse response)
            throws ServletException, IOException {
        if (unresolved != null) {
            required(context, unresolved).dispatch(type, method, request, response);
            return;
        }
        ServletRequestWrapper above = null;
        ServletRequest below = request;
        HttpServletRequest outermost = null;
        while (true) {
            outermost =
                    outermost == null && below instanceof HttpServletRequest http
                            ? http
                            : outermost;
            if (below instanceof Dispatched || !(below instanceof ServletRequestWrapper wrapper)) {
                break;
            }
            above = wrapper;
            below = wrapper.getRequest();
        }
        if (!(below instanceof HttpServletRequest inner)) {
            throw new ServletException("only an HttpServletRequest can be dispatched");
        }
        Dispatched dispatched = new Dispatched(context, inner, outermost, type, route, method);
        Request base = dispatched.base;
        String path = route == null ? null : Route.join(route.servletPath, route.pathInfo);
        int[] filters = Call.filterLinks(context.model.id, type.ordinal(), path, servletLink >> 1);
        ClassLoader outer = context.enter();
        try {
            if (above != null) {
                above.setRequest(dispatched);
            }
            Chain.run(
                    context,
                    base,
                    filters,
                    servletLink,
                    above != null ? request : dispatched,
                    response);
        } finally {
            Context.leave(outer);
            // Wrappers that an async cycle has taken keep showing the paths that they had then.
            boolean taken = base != null && base.async != null && base.async.holdsWrappers();
            if (above != null && !taken && above.getRequest() == dispatched) {
                above.setRequest(inner);
            }
        }
    }
}
