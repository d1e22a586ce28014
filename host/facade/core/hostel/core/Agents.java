package hostel.core;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.List;

/** What agents have added to the system class path, where the code that they weave must find it. */
final class Agents {
    private Agents() {}

    static boolean isHostClass(String name) {
        return name.startsWith("hostel.")
                || name.startsWith("jakarta.")
                || name.startsWith("javax.");
    }

    /** Null if there is none. */
    static Class<?> findClass(String name) {
        try {
            return isHostClass(name) ? null : ClassLoader.getSystemClassLoader().loadClass(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    /** The copies outside the JDK and the folder of the host's own jars. */
    static List<URL> resources(String name) throws IOException {
        URL facade = Agents.class.getProtectionDomain().getCodeSource().getLocation();
        String hosts = "jar:" + new URL(facade, ".");
        List<URL> urls = Collections.list(ClassLoader.getSystemResources(name));
        urls.removeIf(url -> url.getProtocol().equals("jrt") || url.toString().startsWith(hosts));
        return urls;
    }
}
