package hostel.core;

import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** The host's log (log.h). {@code app} is an app's name, or null for the host itself. */
public final class Log {
    public static final int INFO = 0;
    public static final int WARNING = 1;
    public static final int ERROR = 2;

    private Log() {}

    public static native void write(int level, String app, String text);

    /** Adds the stack trace of {@code thrown}, which may be null. */
    public static void write(int level, String app, String text, Throwable thrown) {
        if (thrown != null) {
            StringWriter trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            text = text + ": " + trace.toString().stripTrailing();
        }
        write(level, app, text);
    }

    private static void error(String app, String text, Throwable thrown) {
        write(ERROR, app, text, thrown);
    }

    private static native void print(int level, String app, byte[] bytes, int offset, int length);

    /** Sends System.out and System.err to the log of the app that writes to them. */
    static void takeStreams() {
        System.setOut(new Console(INFO));
        System.setErr(new Console(WARNING));
    }

    private static final class Console extends PrintStream {
        Console(int level) {
            super(new Sink(level), false, StandardCharsets.UTF_8);
        }

        /** One app's close must not silence the others. */
        @Override
        public void close() {}
    }

    private static final class Sink extends OutputStream {
        private final int level;

        Sink(int level) {
            this.level = level;
        }

        @Override
        public void write(int b) {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            Objects.checkFromIndexSize(offset, length, bytes.length);
            print(level, WebAppClassLoader.currentApp(), bytes, offset, length);
        }
    }
}
