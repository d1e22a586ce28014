import java.io.IOException;
import java.io.InputStream;

/** A loader of one's own: one name as two types, the ban on java.*, and unloading. */
public class Loaders {
    /** Its parent is the bootstrap loader, so the classes of the class path come to findClass. */
    static class Isolating extends ClassLoader {
        Isolating(String name) {
            super(name, null);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
                if (in == null) {
                    throw new ClassNotFoundException(name);
                }
                return define(name, in.readAllBytes());
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        Class<?> define(String name, byte[] bytes) {
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    public interface Part {}

    public static class Plugin implements Part {}

    static void compare() throws Exception {
        Class<?> first = new Isolating("first").loadClass("Loaders$Plugin");
        Class<?> second = new Isolating("second").loadClass("Loaders$Plugin");
        Object plugin = first.getConstructor().newInstance();
        System.out.println("same name: " + first.getName().equals(second.getName()));
        System.out.println("same type: " + second.isInstance(plugin));
    }

    public static void main(String[] args) throws Exception {
        compare();
        try {
            new Isolating("forger").define("java.lang.Forged", new byte[0]);
        } catch (SecurityException refusal) {
            System.out.println(refusal.getMessage());
        }
        System.gc();
    }
}
