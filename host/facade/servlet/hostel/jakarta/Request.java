package hostel.jakarta;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.*;

import java.io.*;
import java.security.Principal;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** A client's request. It is never recycled, so a reference that is kept cannot see another's. */
final class Request extends RequestBody {
    private static final String TLS_PREFIX = "jakarta.servlet.request.";

    final Response response;
    final int servletIndex;
    int listenersTold;
    boolean asyncSupported = true;
    UnavailableException lastUnavailable;
    Async async;
    Upgrade upgrade;

    private final Map<String, Object> attributes = new ConcurrentHashMap<>();
    private boolean tlsKnown;

    Request(Context context, Call call, int method, boolean hasBody, int servletIndex) {
        super(context, call, method, hasBody);
        this.servletIndex = servletIndex;
        response = new Response(this);
    }

    private Map<String, Object> attributes() {
        call.address();
        return attributes;
    }

    // Attributes

    private void addTlsAttributes() {
        String[] pairs = Call.unpack(tlsKnown ? null : call.list(Call.TLS), ISO_8859_1);
        for (int i = 0; i < pairs.length; i += 2) {
            Object value =
                    pairs[i].equals("key_size") ? Integer.valueOf(pairs[i + 1]) : pairs[i + 1];
            attributes.putIfAbsent(TLS_PREFIX + pairs[i], value);
        }
        tlsKnown = true;
    }

    @Override
    public Object getAttribute(String name) {
        if (name.startsWith(TLS_PREFIX)) {
            addTlsAttributes();
        }
        return attributes().get(name);
    }

    @Override
    public Enumeration<String> getAttributeNames() {
        addTlsAttributes();
        return Collections.enumeration(new ArrayList<>(attributes().keySet()));
    }

    @Override
    public void setAttribute(String name, Object value) {
        if (name == null) {
            throw new IllegalArgumentException("an attribute needs a name");
        }
        Object old = value == null ? attributes().remove(name) : attributes().put(name, value);
        if (context.listeners.requestAttribute.length > 0 && (old != null || value != null)) {
            context.tell(
                    context.listeners.requestAttribute,
                    old == null
                            ? ServletRequestAttributeListener::attributeAdded
                            : value == null
                                    ? ServletRequestAttributeListener::attributeRemoved
                                    : ServletRequestAttributeListener::attributeReplaced,
                    new ServletRequestAttributeEvent(
                            context, this, name, old == null ? value : old));
        }
    }

    @Override
    public void removeAttribute(String name) {
        setAttribute(name, null);
    }

    // Sessions, which work on the C half and so need its monitor

    @Override
    public HttpSession getSession(boolean create) {
        synchronized (call) {
            return context.sessions.get(call.address(), create, response.output.committed);
        }
    }

    @Override
    public String changeSessionId() {
        synchronized (call) {
            return context.sessions.changeId(call.address());
        }
    }

    @Override
    public String getRequestedSessionId() {
        synchronized (call) {
            return Sessions.requestedId(call.address());
        }
    }

    @Override
    public boolean isRequestedSessionIdValid() {
        synchronized (call) {
            return Sessions.requestedIdValid(call.address());
        }
    }

    @Override
    public boolean isRequestedSessionIdFromURL() {
        synchronized (call) {
            return Sessions.requestedIdFromUrl(call.address());
        }
    }

    @Override
    public boolean isRequestedSessionIdFromCookie() {
        return getRequestedSessionId() != null && !isRequestedSessionIdFromURL();
    }

    @Override
    public HttpSession getSession() {
        return getSession(true);
    }

    // Logins

    private record User(String getName) implements Principal, Serializable {
        @Override
        public String toString() {
            return getName;
        }
    }

    @Override
    public Principal getUserPrincipal() {
        String name = call.user();
        return name == null ? null : new User(name);
    }

    @Override
    public String getAuthType() {
        String type = call.authType();
        return type == null ? null : type.intern(); // so that == works on the API's constants
    }

    @Override
    public String getRemoteUser() {
        return call.user();
    }

    @Override
    public boolean isUserInRole(String role) {
        return call.inRole(role);
    }

    @Override
    public void logout() {
        call.logout();
    }

    @Override
    public void login(String name, String password) throws ServletException {
        String refusal =
                name == null || password == null
                        ? "no name or no password"
                        : call.login(name, password);
        if (refusal != null) {
            throw new ServletException("Login failed: " + refusal);
        }
    }

    @Override
    public boolean authenticate(HttpServletResponse reply) throws IOException, ServletException {
        if (reply.isCommitted()) {
            throw new IllegalStateException(
                    "cannot authenticate after the response has been committed");
        }
        int outcome = call.authenticate();
        if (outcome == Call.SHOW_LOGIN_PAGE) {
            Dispatcher.showLoginPage(this, reply);
        } else if (outcome >= 400) {
            reply.sendError(outcome);
        } else if (outcome != Call.PROCEED) {
            reply.setStatus(outcome);
        }
        return outcome == Call.PROCEED;
    }

    // Async and upgrade

    @Override
    public AsyncContext startAsync(ServletRequest request, ServletResponse reply) {
        if (!isAsyncSupported()) {
            throw new IllegalStateException(
                    "a filter or the servlet of this request is not async-supported");
        }
        if (async == null) {
            async = new Async(this);
        }
        return async.begin(request, reply);
    }

    @Override
    public AsyncContext getAsyncContext() {
        if (!isAsyncStarted()) {
            throw new IllegalStateException("the request is not in asynchronous mode");
        }
        return async;
    }

    @Override
    public <T extends HttpUpgradeHandler> T upgrade(Class<T> type) throws ServletException {
        call.address();
        T handler = context.create(type);
        upgrade = new Upgrade(this, handler);
        response.setStatus(HttpServletResponse.SC_SWITCHING_PROTOCOLS);
        return handler;
    }

    @Override
    public AsyncContext startAsync() {
        return startAsync(this, response);
    }

    @Override
    public boolean isAsyncStarted() {
        return async != null && async.isStarted();
    }

    @Override
    public boolean isAsyncSupported() {
        call.address();
        return asyncSupported;
    }
}
