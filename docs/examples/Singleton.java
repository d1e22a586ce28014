/** Preparation zeroes the statics; then the initialiser runs them in the order of the source. */
public class Singleton {
    static final String NAME = "singleton";
    static Singleton instance = new Singleton();
    static int a;
    static int b = 0;

    private Singleton() {
        a++;
        b++;
    }

    public static void main(String[] args) {
        System.out.println("a=" + a + " b=" + b);
    }
}
