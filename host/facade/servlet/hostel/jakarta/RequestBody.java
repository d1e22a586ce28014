package hostel.jakarta;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.*;

import java.io.*;
import java.nio.charset.Charset;
import java.util.*;

/** A request's body: its charset, and its forms as a stream, a reader, parameters and parts. */
abstract sealed class RequestBody extends RequestHead permits Request {
    Input input;

    private Parameters parameters;
    private IllegalStateException parametersFailure;
    private Parts parts;
    private BufferedReader reader;
    private String encoding;
    private boolean encodingKnown;

    RequestBody(Context context, Call call, int method, boolean hasBody) {
        super(context, call, method, hasBody);
    }

    /** For what is kept in Java: the same exception as C gives once the request has ended. */
    private RequestBody live() {
        call.address();
        return this;
    }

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
        return input != null ? input : (input = new Input((Request) this));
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
                boolean inBody = hasBody && (input == null || parts != null);
                parameters = new Parameters(inBody ? withBodyFields(pairs) : pairs, null);
            } catch (IllegalStateException e) {
                throw parametersFailure = e;
            }
        }
        return parameters;
    }

    private String[] withBodyFields(String[] query) {
        int kind = call.bodyKind();
        boolean isForm = kind == Call.FORM_BODY && input == null;
        if (!isForm && parts == null && (kind != Call.MULTIPART_FORM_BODY || !call.takesParts())) {
            return query;
        }
        String[] body =
                isForm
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
}
