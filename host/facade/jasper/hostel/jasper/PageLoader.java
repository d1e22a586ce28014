package hostel.jasper;

import java.io.InputStream;

/**
 * The parent of compiled pages: the app's loader, but with the host's Jasper ahead of any copy in
 * the WAR, because a page must link to the same classes as the engine that runs it.
 */
final class PageLoader extends ClassLoader {
    private static final ClassLoader JASPER = PageLoader.class.getClassLoader();

    static {
        registerAsParallelCapable();
    }

    PageLoader(ClassLoader app) {
        super("pages", app);
    }

    private static boolean isJaspers(String path) {
        return path.startsWith("org/apache/jasper/")
                || path.startsWith("org/apache/tomcat/InstanceManager");
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return (isJaspers(name.replace('.', '/')) ? JASPER : getParent()).loadClass(name);
    }

    /** The compiler reads classes through this. */
    @Override
    public InputStream getResourceAsStream(String path) {
        return (isJaspers(path) ? JASPER : getParent()).getResourceAsStream(path);
    }
}
