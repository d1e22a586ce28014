package hostel.core;

import java.util.Enumeration;
import java.util.ResourceBundle;

/** The Servlet API's error messages, read when one is needed: see tools/DeferMessages.java. */
public final class Messages {
    private Messages() {}

    public static ResourceBundle getBundle(String name) {
        return new ResourceBundle() {
            @Override
            protected Object handleGetObject(String key) {
                return ResourceBundle.getBundle(name).getObject(key);
            }

            @Override
            public Enumeration<String> getKeys() {
                return ResourceBundle.getBundle(name).getKeys();
            }
        };
    }
}
