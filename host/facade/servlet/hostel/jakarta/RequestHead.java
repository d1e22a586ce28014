package hostel.jakarta;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.*;

import java.io.*;
import java.util.*;

/** A request's line, origin and headers. Nothing is fetched from C until it is asked for. */
abstract class RequestHead implements HttpServletRequest {
    private static final String[] METHODS = {"GET", "HEAD", "POST", "PUT", "DELETE"};

    final Context context;
    final Call call;
    final boolean hasBody;
    private final int method;
    private Route route;
    private Fields headers;
    private Cookie[] cookies;

    RequestHead(Context context, Call call, int method, boolean hasBody) {
        this.context = context;
        this.call = call;
        this.method = method;
        this.hasBody = hasBody;
    }

    private Route route() {
        call.address();
        return route != null ? route : (route = new Route(call.route()));
    }

    static StringBuffer urlOf(HttpServletRequest request) {
        String scheme = request.getScheme();
        int port = request.getServerPort();
        StringBuffer url = new StringBuffer(scheme).append("://").append(request.getServerName());
        if (port != (scheme.equals("https") ? 443 : 80)) {
            url.append(':').append(port);
        }
        return url.append(request.getRequestURI());
    }

    static String translate(Context context, String pathInfo) {
        return pathInfo == null ? null : context.getRealPath(pathInfo);
    }

    @Override
    public String getMethod() {
        call.address();
        return method < METHODS.length ? METHODS[method] : call.text(Call.METHOD);
    }

    @Override
    public String getProtocol() {
        return call.text(Call.PROTOCOL);
    }

    @Override
    public String getRequestURI() {
        return route != null ? route().uri : call.text(Call.URI);
    }

    @Override
    public String getQueryString() {
        return route != null ? route().query : call.text(Call.QUERY);
    }

    @Override
    public StringBuffer getRequestURL() {
        return urlOf(this);
    }

    @Override
    public String getContextPath() {
        return route().contextPath;
    }

    @Override
    public String getServletPath() {
        return route().servletPath;
    }

    @Override
    public String getPathInfo() {
        return route().pathInfo;
    }

    @Override
    public String getPathTranslated() {
        return translate(context, getPathInfo());
    }

    @Override
    public HttpServletMapping getHttpServletMapping() {
        return route();
    }

    @Override
    public ServletContext getServletContext() {
        return context;
    }

    @Override
    public DispatcherType getDispatcherType() {
        return DispatcherType.REQUEST;
    }

    @Override
    public RequestDispatcher getRequestDispatcher(String path) {
        return Dispatcher.relative(context, this, path);
    }

    @Override
    public String getScheme() {
        return call.text(Call.SCHEME);
    }

    @Override
    public boolean isSecure() {
        return call.number(Call.SECURE) != 0;
    }

    @Override
    public String getServerName() {
        return call.text(Call.SERVER_NAME);
    }

    @Override
    public int getServerPort() {
        return (int) call.number(Call.SERVER_PORT);
    }

    @Override
    public String getRemoteAddr() {
        return call.text(Call.REMOTE_ADDRESS);
    }

    @Override
    public String getRemoteHost() {
        return getRemoteAddr();
    }

    @Override
    public int getRemotePort() {
        return (int) call.number(Call.REMOTE_PORT);
    }

    @Override
    public String getLocalAddr() {
        return call.text(Call.LOCAL_ADDRESS);
    }

    @Override
    public String getLocalName() {
        return getLocalAddr();
    }

    @Override
    public int getLocalPort() {
        return (int) call.number(Call.LOCAL_PORT);
    }

    // jakarta-begin
    private record Connection(
            String getConnectionId,
            String getProtocol,
            String getProtocolConnectionId,
            boolean isSecure)
            implements ServletConnection {}

    @Override
    public ServletConnection getServletConnection() {
        String id = Long.toHexString(call.number(Call.CONNECTION));
        return new Connection(
                id, getProtocol().toLowerCase(Locale.ROOT), "", call.list(Call.TLS) != null);
    }

    @Override
    public String getRequestId() {
        return Long.toHexString(call.number(Call.CONNECTION))
                + "-"
                + call.number(Call.REQUEST_NUMBER);
    }

    @Override
    public String getProtocolRequestId() {
        return "";
    }

    // jakarta-end
    /* javax-begin
    @Override @Deprecated public String getRealPath(String path) { return context.getRealPath(path); }
    @Override @Deprecated public boolean isRequestedSessionIdFromUrl() { return isRequestedSessionIdFromURL(); }
    javax-end */

    // Headers

    private Fields headers() {
        call.address();
        return headers != null ? headers : (headers = new Fields(call.list(Call.HEADERS)));
    }

    @Override
    public String getHeader(String name) {
        return call.header(name);
    }

    @Override
    public Enumeration<String> getHeaders(String name) {
        return Collections.enumeration(headers().values(name));
    }

    @Override
    public Enumeration<String> getHeaderNames() {
        return Collections.enumeration(headers().names());
    }

    @Override
    public String getContentType() {
        return call.header("Content-Type");
    }

    @Override
    public long getContentLengthLong() {
        return call.number(Call.CONTENT_LENGTH);
    }

    @Override
    public Locale getLocale() {
        return getLocales().nextElement();
    }

    @Override
    public int getContentLength() {
        long length = getContentLengthLong();
        return length > Integer.MAX_VALUE ? -1 : (int) length;
    }

    @Override
    public int getIntHeader(String name) {
        String value = getHeader(name);
        return value == null ? -1 : Integer.parseInt(value);
    }

    @Override
    public long getDateHeader(String name) {
        String value = getHeader(name);
        return value == null ? -1 : Call.parseDate(value);
    }

    @Override
    public Cookie[] getCookies() {
        call.address();
        return cookies != null ? cookies : (cookies = Cookies.read(call));
    }

    @Override
    public Enumeration<Locale> getLocales() {
        List<Locale> locales = new ArrayList<>();
        for (String tag : Call.unpack(call.list(Call.LANGUAGES), ISO_8859_1)) {
            Locale locale = Locale.forLanguageTag(tag);
            if (!locale.getLanguage().isEmpty()) {
                locales.add(locale);
            }
        }
        return Collections.enumeration(locales.isEmpty() ? List.of(Locale.getDefault()) : locales);
    }

    @Override
    public boolean isTrailerFieldsReady() {
        return !hasBody || getContentLengthLong() >= 0 || call.readFinished();
    }

    @Override
    public Map<String, String> getTrailerFields() {
        if (!isTrailerFieldsReady()) {
            throw new IllegalStateException("the trailers come once the body has been read");
        }
        return new Fields(call.list(Call.TRAILERS)).joined();
    }
}
