package hostel.core;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.function.IntPredicate;

/**
 * The Java half of a request (host/servlet/call.h). Its monitor admits one thread at a time to the
 * C half, and once it is closed every instance method throws instead of going there. A byte[]
 * result is packed text, for {@link #unpack}.
 */
public final class Call {
    public static final int METHOD = 0, PROTOCOL = 1, URI = 2, QUERY = 3, CHARSET = 4;
    public static final int LOGIN_PAGE = 5, SCHEME = 6, SERVER_NAME = 7, REMOTE_ADDRESS = 8;
    public static final int LOCAL_ADDRESS = 9, REFUSAL = 10;
    public static final int CONTENT_LENGTH = 0, SECURE = 1, SERVER_PORT = 2, REMOTE_PORT = 3;
    public static final int LOCAL_PORT = 4, CONNECTION = 5, REQUEST_NUMBER = 6;
    public static final int HEADERS = 0,
            TRAILERS = 1,
            REPLY_HEADERS = 2,
            COOKIES = 3,
            LANGUAGES = 4,
            TLS = 5;
    public static final int FORM_BODY = 1, MULTIPART_FORM_BODY = 2, OTHER_MULTIPART_BODY = 3;
    public static final int SET = 0, ADD = 1, ADD_TRAILER = 2;
    public static final int MORE = 0, FLUSH = 1, END = 2;
    public static final int RESUME = 0, TIMEOUT = 1, READABLE = 2, WRITABLE = 3, BROKEN = 4;
    public static final int PROCEED = 0, SHOW_LOGIN_PAGE = -1;

    private static final String[] NONE = {};

    /** Hears the events asked for with {@link #expect}, and says whether the request has ended. */
    public volatile IntPredicate listener;

    private long handle;

    public Call(long handle) {
        this.handle = handle;
    }

    public synchronized void close() {
        handle = 0;
        listener = null;
    }

    /** The address of the C half, which stays valid while the caller holds the monitor. */
    public long address() {
        long address = handle;
        if (address == 0) {
            throw new IllegalStateException("the request has ended");
        }
        return address;
    }

    public static String[] unpack(byte[] packed, Charset charset) {
        if (packed == null) {
            return NONE;
        }
        String[] texts = new String[numberAt(packed, 0)];
        for (int i = 0, at = 4; i < texts.length; i++) {
            int length = numberAt(packed, at);
            texts[i] = length < 0 ? null : new String(packed, at + 4, length, charset);
            at += 4 + Math.max(length, 0);
        }
        return texts;
    }

    private static int numberAt(byte[] b, int at) {
        return b[at] << 24 | (b[at + 1] & 255) << 16 | (b[at + 2] & 255) << 8 | b[at + 3] & 255;
    }

    // request_natives.c
    public synchronized native String text(int kind);

    public synchronized native long number(int kind);

    public synchronized native String header(String name);

    public synchronized native byte[] list(int kind);

    public static native long parseDate(String value);

    // body_natives.c
    public synchronized native byte[] queryParameters();

    public static native byte[] parseQuery(byte[] query);

    public synchronized native int bodyKind();

    public synchronized native byte[] formParameters();

    public synchronized native boolean takesParts();

    public synchronized native int parseParts() throws IOException;

    public synchronized native byte[] describePart(int index, boolean utf8);

    public synchronized native byte[] partContent(int index);

    public synchronized native int available();

    public synchronized native boolean readFinished();

    private synchronized native long borrow();

    private static native int readBorrowed(long exchange, byte[] target, int offset, int length);

    /** Waits for the client without holding the monitor. Gives -1 at the end. */
    public int read(byte[] target, int offset, int length) throws IOException {
        return readBorrowed(borrow(), target, offset, length);
    }

    // reply_natives.c
    public synchronized native void changeHeader(int change, String name, String value);

    public synchronized native String replyHeader(String name);

    public synchronized native void resetHeaders();

    public synchronized native String localeEncoding(String language, String country);

    public synchronized native void commit(int status, String type, long length, boolean trailers);

    public native void write(byte[] source, int offset, int length, int mode) throws IOException;

    public synchronized native void sendErrorPage(int status, String message);

    public synchronized native void abort();

    public synchronized native int failureStatus();

    public static native String formatCookie(String[] pairs);

    public static native String formatDate(long milliseconds);

    public static native byte[] splitType(String contentType);

    // route_natives.c
    public synchronized native byte[] route();

    public synchronized native String exceptionPage(String className);

    public synchronized native String statusPage(int status);

    public static native byte[] resolve(long app, String target);

    public static native int namedLink(long app, String name);

    public static native int[] filterLinks(long app, int dispatch, String path, int servlet);

    public static native String encodePath(String path);

    // async_natives.c. The first expect keeps the request open beyond its handler.
    public synchronized native void expect(int event, long milliseconds);

    public synchronized native boolean ready(int event);

    public synchronized native void setNonBlocking();

    public synchronized native void spawn(Runnable task);

    public synchronized native boolean upgrade();

    boolean hear(int event) {
        return listener.test(event);
    }

    static void run(Runnable task) {
        task.run();
    }

    // login_natives.c. login gives the reason for a refusal, or null.
    public synchronized native String user();

    public synchronized native String authType();

    public synchronized native boolean inRole(String role);

    public synchronized native String login(String name, String password);

    public synchronized native void logout();

    public synchronized native int authenticate();

    // static_natives.c
    public static native String[] conditionNames();

    public static native long openStatic(
            long app,
            int dispatch,
            String method,
            String path,
            String[] conditions,
            boolean noRanges,
            boolean listsFolders);

    public static native byte[] staticHead(long reply);

    public static native int readStatic(long reply, byte[] target, int offset, int length)
            throws IOException;

    public static native void closeStatic(long reply);
}
