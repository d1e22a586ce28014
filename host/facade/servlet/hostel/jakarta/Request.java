package hostel.jakarta;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.*;

import java.io.*;
import java.nio.charset.Charset;
import java.security.Principal;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/** A client's request. It is never recycled, so a reference that is kept cannot see another's. */
final class Request extends RequestHead {
    private static final String TLS_PREFIX = "jakarta.servlet.request.";

    final Response response;
    final int servletIndex;
    int listenersTold;
    boolean asyncSupported = true;
    UnavailableException lastUnavailable;
    Async async;
    Upgrade upgrade;
    Input input;

    private final Map<String, Object> attributes = new ConcurrentHashMap<>();
    private Parameters parameters;
    private IllegalStateException parametersFailure;
    private Parts parts;
    private BufferedReader reader;
    private String encoding;
    private boolean encodingKnown, tlsKnown;

    Request(Context context, Call call, int method, boolean hasBody, int servletIndex) {
        super(context, call, method, hasBody);
        this.servletIndex = servletIndex;
        response = new Response(this);
    }

    /** For what is kept in Java: the same exception as C gives once the request has ended. */
    private Request live() {
        call.address();
        return this;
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
        return live().attributes.get(name);
    }

    @Override
    public Enumeration<String> getAttributeNames() {
        live().addTlsAttributes();
        return Collections.enumeration(new ArrayList<>(attributes.keySet()));
    }

    @Override
    public void setAttribute(String name, Object value) {
        if (name == null) {
            throw new IllegalArgumentException("an attribute needs a name");
        }
        Object old =
                value == null ? live().attributes.remove(name) : live().attributes.put(name, value);
        if (old == null && value == null) {
            return;
        }
        for (ServletRequestAttributeListener listener : context.listeners.requestAttribute) {
            var event =
                    new ServletRequestAttributeEvent(
                            context, this, name, old == null ? value : old);
            try {
                if (old == null) {
                    listener.attributeAdded(event);
                } else if (value == null) {
                    listener.attributeRemoved(event);
                } else {
                    listener.attributeReplaced(event);
                }
            } catch (RuntimeException e) {
                context.log("A request attribute listener failed", e);
            }
        }
    }

    @Override
    public void removeAttribute(String name) {
        setAttribute(name, null);
    }

    // The body and its charset

    static Charset charsetOr(String name, Charset fallback) {
        try {
            return name == null
                    ? fallback
                    : name.equalsIgnoreCase("UTF-8") ? UTF_8 : Charset.forName(name);
        } catch (IllegalArgumentException unknown) {
            return fallback;
        }
    }

    static Charset charset(String name) throws UnsupportedEncodingException {
        Charset charset = name == null ? ISO_8859_1 : charsetOr(name, null);
        if (charset == null) {
            throw new UnsupportedEncodingException(name);
        }
        return charset;
    }

    Charset formCharset() {
        return charsetOr(getCharacterEncoding(), ISO_8859_1);
    }

    @Override
    public String getCharacterEncoding() {
        if (!live().encodingKnown) {
            encoding = call.text(Call.CHARSET);
            encodingKnown = true;
        }
        return encoding;
    }

    @Override
    public void setCharacterEncoding(String name) throws UnsupportedEncodingException {
        if (live().reader == null) {
            charset(name);
            encoding = name;
            encodingKnown = name != null;
        }
    }

    // servlet61-begin
    @Override
    public void setCharacterEncoding(Charset charset) {
        if (live().reader == null) {
            encoding = charset == null ? null : charset.name();
            encodingKnown = charset != null;
        }
    }

    // servlet61-end

    @Override
    public ServletInputStream getInputStream() {
        if (live().reader != null) {
            throw new IllegalStateException("getReader() has already been called for this request");
        }
        return input != null ? input : (input = new Input(this));
    }

    @Override
    public BufferedReader getReader() throws IOException {
        if (live().reader == null) {
            if (input != null) {
                throw new IllegalStateException(
                        "getInputStream() has already been called for this request");
            }
            Charset charset = charset(getCharacterEncoding());
            int length = getContentLength();
            int room = length < 0 || length > 8192 ? 8192 : length + 1;
            reader = new BufferedReader(new InputStreamReader(getInputStream(), charset), room);
        }
        return reader;
    }

    private Parameters parameters() {
        if (live().parameters == null) {
            if (parametersFailure != null) {
                throw parametersFailure;
            }
            try {
                String[] pairs = Call.unpack(call.queryParameters(), UTF_8);
                parameters =
                        new Parameters(
                                hasBody && input == null ? withBodyFields(pairs) : pairs, null);
            } catch (IllegalStateException e) {
                throw parametersFailure = e;
            }
        }
        return parameters;
    }

    private String[] withBodyFields(String[] query) {
        int kind = call.bodyKind();
        if (kind != Call.FORM_BODY && (kind != Call.MULTIPART_BODY || !call.takesParts())) {
            return query;
        }
        String[] body =
                kind == Call.FORM_BODY
                        ? Call.unpack(call.formParameters(), formCharset())
                        : parts().fields(formCharset());
        String[] both = Arrays.copyOf(query, query.length + body.length);
        System.arraycopy(body, 0, both, query.length, body.length);
        return both;
    }

    private Parts parts() {
        return live().parts != null ? parts : (parts = new Parts(call, formCharset()));
    }

    @Override
    public String getParameter(String name) {
        return parameters().first(name);
    }

    @Override
    public String[] getParameterValues(String name) {
        return parameters().values(name);
    }

    @Override
    public Map<String, String[]> getParameterMap() {
        return parameters().map();
    }

    @Override
    public Enumeration<String> getParameterNames() {
        return Collections.enumeration(getParameterMap().keySet());
    }

    @Override
    public Collection<Part> getParts() throws IOException, ServletException {
        return parts().all();
    }

    @Override
    public Part getPart(String name) throws IOException, ServletException {
        return parts().named(name);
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
        T handler = live().context.create(type);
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
        return live().asyncSupported;
    }
}
