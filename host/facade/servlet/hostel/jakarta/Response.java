package hostel.jakarta;

import jakarta.servlet.*;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.Charset;

/** A response: the ways to its body, and the errors and redirects that replace it. */
final class Response extends ResponseHead {
    boolean errorPending;
    String errorMessage;

    private boolean streaming;

    Response(Request request) {
        super(request);
    }

    /** The host's response beneath any wrappers; null if it is wholly the app's own. */
    static Response beneath(ServletResponse response) {
        while (response instanceof ServletResponseWrapper wrapper) {
            response = wrapper.getResponse();
        }
        return response instanceof Response own ? own : null;
    }

    boolean hasBegunBody() {
        return writer != null || output.written > 0;
    }

    @Override
    public ServletOutputStream getOutputStream() {
        call.address();
        if (writer != null) {
            throw new IllegalStateException(
                    "getWriter() has already been called for this response");
        }
        streaming = true;
        return output;
    }

    @Override
    public PrintWriter getWriter() throws IOException {
        call.address();
        if (streaming) {
            throw new IllegalStateException(
                    "getOutputStream() has already been called for this response");
        }
        if (writer == null) {
            String name = getCharacterEncoding();
            Charset charset = Request.charset(name);
            encoding = output.committed ? encoding : name;
            writer = new TextOutput(output, charset);
        }
        return writer;
    }

    @Override
    public int getBufferSize() {
        return output.size;
    }

    @Override
    public void setBufferSize(int size) {
        output.resize(size);
    }

    @Override
    public void flushBuffer() throws IOException {
        output.flush();
    }

    @Override
    public void resetBuffer() {
        requireUncommitted("reset the buffer");
        output.clear();
    }

    @Override
    public void reset() {
        requireUncommitted("reset");
        resetHead();
        reopen();
    }

    /** Makes way for another body, such as an error page. False if it is too late for that. */
    boolean reopen() {
        output.suspended = errorPending = false;
        if (output.committed) {
            return false;
        }
        output.clear();
        output.length = -1;
        writer = null;
        streaming = encodingChosen = false;
        return true;
    }

    // Errors, redirects and links

    @Override
    public void sendError(int code, String message) {
        requireUncommitted("send an error");
        if (code >= SC_OK) { // Tomcat's 103 asks for early hints, which are optional
            output.clear();
            status = code;
            errorMessage = message;
            output.suspended = errorPending = true;
        }
    }

    public void sendRedirect(String location, int code, boolean clearBuffer) {
        requireUncommitted("redirect");
        if (location == null) {
            throw new IllegalArgumentException("a redirect needs a location");
        }
        if (clearBuffer) {
            reopen();
        }
        status = code;
        setHeader("Location", location);
        output.suspended = true;
    }

    @Override
    public String encodeURL(String url) {
        synchronized (call) {
            return url == null ? null : Sessions.encodeUrl(call.address(), url);
        }
    }

    @Override
    public void sendError(int code) {
        sendError(code, null);
    }

    @Override
    public void sendRedirect(String location) {
        sendRedirect(location, SC_FOUND, true);
    }

    @Override
    public String encodeRedirectURL(String url) {
        return encodeURL(url);
    }
    /* javax-begin
    @Override @Deprecated public String encodeUrl(String url) { return encodeURL(url); }
    @Override @Deprecated public String encodeRedirectUrl(String url) { return encodeURL(url); }
    @Override @Deprecated public void setStatus(int code, String message) { setStatus(code); }
    javax-end */
}
