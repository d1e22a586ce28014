package bench;

import kit.Probe;

import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;

/** Times the app's class loader. Each reply is "seconds | how many were found". */
public class Classes extends Probe {
    private static final int MISSES = 5000;

    private final ClassLoader loader = getClass().getClassLoader();
    private int missed;

    public Classes() {
        ask("load", (req, res) -> time(listed(), this::hasClass));
        ask("miss-classes", (req, res) -> time(absent(".", ""), this::hasClass));
        ask(
                "miss-resources",
                (req, res) -> time(absent("/", ".xml"), n -> loader.getResource(n) != null));
        ask("metaspace", (req, res) -> metaspace());
    }

    private static String time(String[] names, java.util.function.Predicate<String> finds) {
        int found = 0;
        long began = System.nanoTime();
        for (String name : names) {
            found += finds.test(name) ? 1 : 0;
        }
        return row((System.nanoTime() - began) / 1e9, found);
    }

    private boolean hasClass(String name) {
        try {
            return Class.forName(name, false, loader) != null;
        } catch (ClassNotFoundException | LinkageError absent) {
            return false;
        }
    }

    private String[] listed() throws Exception {
        byte[] list = getServletContext().getResourceAsStream("/classes.txt").readAllBytes();
        return new String(list, StandardCharsets.UTF_8).split("\n");
    }

    /** Names that were never asked for before, so that no cache of misses can answer. */
    private String[] absent(String separator, String ending) {
        String[] names = new String[MISSES];
        for (int i = 0; i < MISSES; i++) {
            names[i] =
                    String.join(separator, "org", "example", "p" + i % 50, "Absent" + missed++)
                            + ending;
        }
        return names;
    }

    private static long metaspace() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
    }
}
