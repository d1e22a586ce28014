/** A method short enough to step through. */
public class Sum {
    static long upTo(int last) {
        long total = 0;
        for (int i = 1; i <= last; i++) {
            total += i;
        }
        return total;
    }

    public static void main(String[] args) {
        System.out.println(upTo(Integer.parseInt(args[0])));
    }
}
