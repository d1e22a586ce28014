package greeter;

/** The first generation of the library: one static method. */
public final class Greeter {
    private Greeter() {}

    public static String greet(String name) {
        return "Hello, " + name + "!";
    }
}
