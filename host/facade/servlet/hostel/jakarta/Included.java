package hostel.jakarta;

import jakarta.servlet.http.*;

import java.util.Locale;

/**
 * A response as an included page sees it: changes to the head are ignored. Apps that must make one
 * anyway unwrap this, or keep the response that they were first given.
 */
final class Included extends HttpServletResponseWrapper {
    Included(HttpServletResponse response) {
        super(response);
    }

    @Override
    public void reset() {
        if (isCommitted()) {
            super.reset(); // for its exception
        }
    }

    @Override
    public void setStatus(int code) {}

    @Override
    public void setHeader(String name, String value) {}

    @Override
    public void addHeader(String name, String value) {}

    @Override
    public void setIntHeader(String name, int value) {}

    @Override
    public void addIntHeader(String name, int value) {}

    @Override
    public void setDateHeader(String name, long date) {}

    @Override
    public void addDateHeader(String name, long date) {}

    @Override
    public void addCookie(Cookie cookie) {}

    @Override
    public void setContentLength(int length) {}

    @Override
    public void setContentLengthLong(long length) {}

    @Override
    public void setContentType(String type) {}

    @Override
    public void setLocale(Locale locale) {}

    @Override
    public void setBufferSize(int size) {}

    @Override
    public void sendError(int code) {}

    @Override
    public void sendError(int code, String message) {}

    @Override
    public void sendRedirect(String location) {}

    // servlet61-begin
    @Override
    public void sendRedirect(String location, int code) {}

    @Override
    public void sendRedirect(String location, boolean clearBuffer) {}

    @Override
    public void sendRedirect(String location, int code, boolean clearBuffer) {}

    // servlet61-end
    // javax: @Override @Deprecated public void setStatus(int code, String message) {}
}
