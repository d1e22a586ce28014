import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * HotSpot's verdict on class files, none of whose code is run.
 *
 * <p>{@code Oracle files JAR...} defines and links each file named on standard input in a loader of
 * its own, which has the jars' classes too, and prints "ok" or the error. {@code Oracle jars
 * JAR...} loads and links all of the jars' classes, and prints how many there are.
 */
public final class Oracle extends ClassLoader {
    private static final Map<String, byte[]> CLASSES = new HashMap<>();

    private Oracle() {
        super(getPlatformClassLoader());
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = CLASSES.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** Resolving a member links its class first, and initialises nothing. */
    private static void link(Class<?> type) throws Throwable {
        try {
            MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                    .findStaticGetter(type, "no such field", int.class);
        } catch (NoSuchFieldException expected) {
            return;
        } catch (IllegalAccessException failure) {
            throw failure.getCause() == null ? failure : failure.getCause();
        }
    }

    private static String judge(byte[] bytes) {
        try {
            link(new Oracle().defineClass(null, bytes, 0, bytes.length));
            return "ok";
        } catch (Throwable failure) {
            String message = String.valueOf(failure.getMessage()).replaceAll("[^!-~]+", " ");
            return failure.getClass().getSimpleName() + " " + message;
        }
    }

    private static void read(String jar) throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            for (ZipEntry entry : zip.stream().toList()) {
                String path = entry.getName();
                if (path.endsWith(".class") && !path.contains("-")) {
                    String name = path.substring(0, path.lastIndexOf('.')).replace('/', '.');
                    CLASSES.putIfAbsent(name, zip.getInputStream(entry).readAllBytes());
                }
            }
        }
    }

    private static void linkAll() {
        Oracle loader = new Oracle();
        int failures = 0;
        for (String name : CLASSES.keySet()) {
            try {
                link(loader.loadClass(name));
            } catch (Throwable failure) {
                failures++;
            }
        }
        System.out.println(CLASSES.size() + " classes, " + failures + " not linked");
    }

    public static void main(String[] arguments) throws IOException {
        for (int i = 1; i < arguments.length; i++) {
            read(arguments[i]);
        }
        if (arguments[0].equals("jars")) {
            linkAll();
            return;
        }
        BufferedReader paths = new BufferedReader(new InputStreamReader(System.in));
        for (String path = paths.readLine(); path != null; path = paths.readLine()) {
            System.out.println("verdict " + judge(Files.readAllBytes(Path.of(path))));
        }
    }
}
