package hostel.core;

import java.io.PrintWriter;
import java.io.StringWriter;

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
}
