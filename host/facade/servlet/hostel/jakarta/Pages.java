package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.jsp.JspFactory;

/** An app's JSP engine, which lives in Jasper's hidden loader (host/facade/jasper). */
public interface Pages {
    /** The servlet for every page, or for {@code jspFile} alone. */
    Servlet servlet(String jspFile) throws ServletException;

    static Pages start(ServletContext context, Model model, Injector injector) {
        return (Pages) make("hostel.jasper.Engine", context, model, injector);
    }

    static JspFactory factory() {
        return (JspFactory) make("org.apache.jasper.runtime.JspFactoryImpl");
    }

    /**
     * What Jasper sets up once for all apps must not come from the app that happens to be first.
     */
    private static Object make(String className, Object... arguments) {
        ClassLoader jasper = Model.library(Model.JAKARTA_JASPER); // jakarta-only
        // javax: ClassLoader jasper = Model.library(Model.JAVAX_JASPER);
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(jasper);
        try {
            Class.forName("hostel.jasper.Engine", true, jasper);
            return jasper.loadClass(className).getConstructors()[0].newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Jasper cannot be started", e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }
}
