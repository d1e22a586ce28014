package hostel.jakarta;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.*;

import java.io.*;

/** Static files behind filters and dispatches: C decides (statics.h), and this copies the reply. */
@SuppressWarnings("serial")
final class DefaultServlet extends HttpServlet {
    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        String[] conditions = Call.conditionNames();
        for (int i = 0; i < conditions.length; i++) {
            conditions[i] = request.getHeader(conditions[i]);
        }
        DispatcherType type = request.getDispatcherType();
        if (type == DispatcherType.FORWARD
                && request.getAttribute(RequestDispatcher.ERROR_STATUS_CODE) != null) {
            type = DispatcherType.ERROR;
        }
        String path = Dispatcher.currentPath(request);
        Response own = Response.beneath(response);
        boolean appends = own != null && own.hasBegunBody();
        long reply =
                Call.openStatic(
                        ((Context) getServletContext()).model.id,
                        type.ordinal(),
                        request.getMethod(),
                        path.isEmpty() ? "/" : path,
                        conditions,
                        appends,
                        Boolean.parseBoolean(getInitParameter("listings")));
        try {
            String[] head = Call.unpack(Call.staticHead(reply), ISO_8859_1);
            int status = Integer.parseInt(head[0]);
            if (status >= 300 && type == DispatcherType.INCLUDE) {
                throw new FileNotFoundException(
                        "cannot include " + path + ": there is no such file");
            }
            for (int i = 3; i < head.length; i += 2) {
                response.setHeader(head[i], head[i + 1]);
            }
            if (status == HttpServletResponse.SC_FOUND) {
                redirectToFolder(request, response, path);
            } else if (status >= 400) {
                response.sendError(type == DispatcherType.ERROR ? response.getStatus() : status);
            } else {
                if (status != HttpServletResponse.SC_OK) {
                    response.setStatus(status);
                }
                if (head[2] != null
                        && (response.getContentType() == null
                                || type == DispatcherType.ERROR
                                || head[2].startsWith("multipart/"))) {
                    response.setContentType(head[2]);
                }
                copy(reply, Long.parseLong(head[1]), appends, response);
            }
        } finally {
            Call.closeStatic(reply);
        }
    }

    private static void redirectToFolder(
            HttpServletRequest request, HttpServletResponse response, String path)
            throws IOException {
        String query = request.getQueryString();
        response.sendRedirect(
                request.getContextPath()
                        + Call.encodePath(path)
                        + (query == null ? "/" : "/?" + query));
    }

    private static void copy(long reply, long length, boolean appends, ServletResponse response)
            throws IOException {
        if (length < 0) {
            return;
        }
        OutputStream out;
        try {
            out = response.getOutputStream();
        } catch (IllegalStateException usesWriter) {
            textOf(new Body(reply)).transferTo(response.getWriter());
            return;
        }
        if (!appends) {
            response.setContentLengthLong(length);
        }
        byte[] chunk = new byte[(int) Math.min(length + 1, 32 * 1024)];
        for (int count; (count = Call.readStatic(reply, chunk, 0, chunk.length)) > 0; ) {
            out.write(chunk, 0, count);
        }
    }

    /** A byte order mark names the charset, and is no part of the text. */
    private static Reader textOf(InputStream file) throws IOException {
        PushbackInputStream in = new PushbackInputStream(file, 3);
        byte[] start = in.readNBytes(3);
        String mark = new String(start, ISO_8859_1);
        if (!mark.equals("\u00ef\u00bb\u00bf")) {
            in.unread(start);
        }
        boolean wide = mark.startsWith("\u00fe\u00ff") || mark.startsWith("\u00ff\u00fe");
        return new InputStreamReader(in, wide ? UTF_16 : UTF_8);
    }

    /** Only to be read while the reply is open. */
    private static final class Body extends InputStream {
        private final long reply;

        Body(long reply) {
            this.reply = reply;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            return length == 0 ? 0 : Call.readStatic(reply, target, offset, length);
        }
    }
}
