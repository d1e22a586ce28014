package hostel.core;

import java.io.IOException;
import java.security.ProtectionDomain;

/**
 * The loader library's answers (host/jvm/lookup.c). A peer stands for one loader and an entry for
 * one file in it; both are addresses that hold while that WebAppClassLoader is reachable.
 */
final class Lookup {
    static final long NOWHERE = 0;
    static final long IN_BOOTSTRAP = 1;
    static final long IN_PLATFORM = 2;
    static final long IN_SYSTEM = 3;

    private Lookup() {}

    /** One of the constants, or the entry of the class. */
    static native long locate(long peer, String className);

    static native long locateOwn(long peer, String className);

    /** Which of the peer's sources holds the entry; -1 if another loader's does. */
    static native int position(long peer, long entry);

    static native WebAppClassLoader owner(long entry);

    static native byte[] read(long entry) throws IOException;

    /** Reads, defines and counts a class, with none of the checks that defineClass adds. */
    static native Class<?> define(
            long peer, long entry, String className, ClassLoader loader, ProtectionDomain domain)
            throws IOException;

    static native void countClass(long peer, int position);

    static native String sourceUrl(long peer, int position);

    /** The path of that source if it is a signed jar, else null. */
    static native String signedJar(long peer, int position);

    /** In the order of definePackage; the seventh is null unless the package is sealed. */
    static native String[] packageHeaders(long entry);

    static native long locateResource(long peer, String name);

    static native long[] locateResources(long peer, String name);

    static native String url(long entry, boolean slash);

    /** A byte[], or the path of a file, or null if only the entry's URL can open it. */
    static native Object content(long entry) throws IOException;
}
