package hostel.naming;

import java.lang.invoke.MethodType;

/** Reads the text of an env-entry as its type. */
public final class Values {
    private Values() {}

    public static Object parse(String text, Class<?> type, ClassLoader loader)
            throws ReflectiveOperationException {
        Class<?> wanted = MethodType.methodType(type).wrap().returnType();
        if (wanted == String.class) {
            return text;
        } else if (wanted == Class.class) {
            return Class.forName(text.strip(), false, loader);
        } else if (wanted == Character.class) {
            if (text.length() != 1) {
                throw new IllegalArgumentException("\"" + text + "\" is not one character");
            }
            return text.charAt(0);
        }
        boolean decodes =
                wanted == Byte.class
                        || wanted == Short.class
                        || wanted == Integer.class
                        || wanted == Long.class;
        if (decodes || wanted.isEnum() || wanted.getName().startsWith("java.lang.")) {
            return wanted.getMethod(decodes ? "decode" : "valueOf", String.class)
                    .invoke(null, text.strip());
        }
        return wanted.getConstructor(String.class).newInstance(text);
    }
}
