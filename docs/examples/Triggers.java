import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Each cause of initialisation, and then the uses of a class that cause none. */
public class Triggers {
    public static void main(String[] args) throws Throwable {
        new Made();
        int count = Read.count;
        Called.call();
        Class.forName("Reflected");
        new Child();
        MethodHandles.lookup()
                .findStatic(Handled.class, "call", MethodType.methodType(void.class))
                .invokeExact();

        System.out.println("None of these initialises the class that it names:");
        count += Constant.LIMIT;
        Object array = new Element[3];
        Object literal = Literal.class;
        Class.forName("OnlyLoaded", false, Triggers.class.getClassLoader());
        count += Heir.inherited;
    }
}

class Made {}

class Read {
    static int count = 1;
}

class Called {
    static void call() {}
}

class Reflected {}

class Parent {}

interface WithDefault {
    default void greet() {}
}

interface Plain {}

class Child extends Parent implements WithDefault, Plain {}

class Handled {
    static void call() {}
}

class Constant {
    static final int LIMIT = 10;
}

class Element {}

class Literal {}

class OnlyLoaded {}

class Ancestor {
    static int inherited = 1;
}

class Heir extends Ancestor {}
