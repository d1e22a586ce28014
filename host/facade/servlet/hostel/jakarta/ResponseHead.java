package hostel.jakarta;

import static java.nio.charset.StandardCharsets.UTF_8;

import hostel.core.Call;

import jakarta.servlet.http.Cookie;
import jakarta.servlet.http.HttpServletResponse;

import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** A response's head. Headers are kept in C; the status, type and length go there at the commit. */
abstract class ResponseHead implements HttpServletResponse {
    private static final String TYPE = "Content-Type", LENGTH = "Content-Length";

    /** Content types with parameters, as the type without its charset and the charset. */
    private static final Map<String, String[]> SPLIT_TYPES = new ConcurrentHashMap<>();

    private static final int SPLIT_TYPES_KEPT = 256;

    final Request request;
    final Call call;
    final Output output;
    int status = SC_OK;
    Supplier<Map<String, String>> trailers;
    String encoding;
    boolean encodingChosen; // by the app, so that a locale does not change it
    PrintWriter writer; // once there is one, the charset is fixed

    private String type;
    private Locale locale;

    ResponseHead(Request request) {
        this.request = request;
        call = request.call;
        output = new Output(this, call);
    }

    @Override
    public boolean isCommitted() {
        call.address();
        return output.committed
                || output.suspended
                || (output.length > 0 && output.written >= output.length);
    }

    final void requireUncommitted(String action) {
        if (isCommitted()) {
            throw new IllegalStateException(
                    "cannot " + action + " after the response has been committed");
        }
    }

    final void resetHead() {
        call.resetHeaders();
        status = SC_OK;
        type = encoding = null;
        locale = null;
        trailers = null;
    }

    // Status and headers

    @Override
    public void setStatus(int code) {
        if (!isCommitted()) {
            status = code;
        }
    }

    private void changeHeader(int change, String name, String value) {
        if (isCommitted() || name == null || (value == null && change == Call.ADD)) {
            return;
        }
        if (name.equalsIgnoreCase(TYPE)) {
            setContentType(value);
        } else if (!name.equalsIgnoreCase(LENGTH)) {
            call.changeHeader(change, name, value);
        } else {
            try {
                setContentLengthLong(value == null ? -1 : Long.parseLong(value.trim()));
            } catch (NumberFormatException e) {
                request.context.log("Ignored a Content-Length that is no number: " + value);
            }
        }
    }

    @Override
    public String getHeader(String name) {
        if (TYPE.equalsIgnoreCase(name)) {
            return getContentType();
        }
        if (LENGTH.equalsIgnoreCase(name)) {
            return output.length < 0 ? null : Long.toString(output.length);
        }
        return call.replyHeader(name);
    }

    private Fields headers() {
        Fields headers = new Fields(call.list(Call.REPLY_HEADERS));
        for (String name : new String[] {TYPE, LENGTH}) {
            if (getHeader(name) != null && headers.values(name).isEmpty()) {
                headers.add(name, getHeader(name));
            }
        }
        return headers;
    }

    @Override
    public void addCookie(Cookie cookie) {
        if (!isCommitted()) {
            call.changeHeader(Call.ADD, "Set-Cookie", Cookies.format(cookie));
        }
    }

    @Override
    public void setContentLengthLong(long length) {
        if (!isCommitted()) {
            output.length = Math.max(length, -1);
        }
    }

    @Override
    public int getStatus() {
        return status;
    }

    @Override
    public void setHeader(String name, String value) {
        changeHeader(Call.SET, name, value);
    }

    @Override
    public void addHeader(String name, String value) {
        changeHeader(Call.ADD, name, value);
    }

    @Override
    public void setIntHeader(String name, int value) {
        setHeader(name, Integer.toString(value));
    }

    @Override
    public void addIntHeader(String name, int value) {
        addHeader(name, Integer.toString(value));
    }

    @Override
    public void setDateHeader(String name, long date) {
        setHeader(name, Call.formatDate(date));
    }

    @Override
    public void addDateHeader(String name, long date) {
        addHeader(name, Call.formatDate(date));
    }

    @Override
    public void setContentLength(int length) {
        setContentLengthLong(length);
    }

    @Override
    public boolean containsHeader(String name) {
        return getHeader(name) != null;
    }

    @Override
    public Collection<String> getHeaders(String name) {
        return containsHeader(name) ? headers().values(name) : new ArrayList<>();
    }

    @Override
    public Collection<String> getHeaderNames() {
        return headers().names();
    }

    @Override
    public Supplier<Map<String, String>> getTrailerFields() {
        return trailers;
    }

    @Override
    public void setTrailerFields(Supplier<Map<String, String>> supplier) {
        requireUncommitted("set trailers");
        if (request.getProtocol().equals("HTTP/1.0")) {
            throw new IllegalStateException("HTTP/1.0 has no trailers");
        }
        trailers = supplier;
    }

    void addTrailers() {
        Map<String, String> fields = trailers.get();
        for (Map.Entry<String, String> field :
                (fields == null ? Map.<String, String>of() : fields).entrySet()) {
            if (field.getKey() != null && field.getValue() != null) {
                call.changeHeader(Call.ADD_TRAILER, field.getKey(), field.getValue());
            }
        }
    }

    // Content type, charset and locale

    private static String[] split(String contentType) {
        String[] halves = SPLIT_TYPES.get(contentType);
        if (halves == null) {
            if (SPLIT_TYPES.size() >= SPLIT_TYPES_KEPT) {
                SPLIT_TYPES.clear();
            }
            SPLIT_TYPES.put(contentType, halves = Call.unpack(Call.splitType(contentType), UTF_8));
        }
        return halves;
    }

    @Override
    public void setContentType(String contentType) {
        if (isCommitted()) {
            return;
        }
        type = contentType;
        if (contentType == null) {
            setCharacterEncoding((String) null);
        } else if (contentType.indexOf(';') >= 0) {
            String[] halves = split(contentType);
            type = halves[0];
            if (halves[1] != null) {
                setCharacterEncoding(halves[1]);
            }
        }
    }

    @Override
    public String getContentType() {
        return type == null || encoding == null ? type : type + ";charset=" + encoding;
    }

    @Override
    public void setCharacterEncoding(String name) {
        if (!isCommitted() && writer == null) {
            encoding = name;
            encodingChosen = name != null;
        }
    }

    public void setCharacterEncoding(Charset charset) {
        setCharacterEncoding(charset == null ? null : charset.name());
    }

    @Override
    public String getCharacterEncoding() {
        String name = encoding != null ? encoding : request.context.getResponseCharacterEncoding();
        return name != null ? name : "ISO-8859-1";
    }

    @Override
    public void setLocale(Locale chosen) {
        if (isCommitted()) {
            return;
        }
        locale = chosen;
        setHeader("Content-Language", chosen == null ? null : chosen.toLanguageTag());
        if (writer == null && !encodingChosen) {
            String mapped =
                    chosen == null
                            ? null
                            : call.localeEncoding(chosen.getLanguage(), chosen.getCountry());
            encoding = mapped != null || chosen == null ? mapped : encoding;
        }
    }

    @Override
    public Locale getLocale() {
        return locale != null ? locale : Locale.getDefault();
    }
}
