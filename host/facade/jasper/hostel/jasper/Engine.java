package hostel.jasper;

import hostel.core.Model;
import hostel.jakarta.Injector;
import hostel.jakarta.Pages;

import jakarta.el.ELResolver;
import jakarta.el.ExpressionFactory;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.jsp.JspFactory;

import org.apache.jasper.compiler.TldCache;
import org.apache.jasper.el.ELContextImpl;
import org.apache.jasper.runtime.JspFactoryImpl;
import org.apache.jasper.servlet.TldScanner;
import org.apache.juli.logging.LogFactory;
import org.apache.tomcat.InstanceManager;
import org.apache.tomcat.util.descriptor.tld.TldResourcePath;
import org.xml.sax.SAXException;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URI;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Jasper for one app. It is also the InstanceManager that makes the app's pages and tags. */
public final class Engine implements Pages, InstanceManager {
    static {
        // These keep what they find through the thread's loader, which is Jasper's own now.
        LogFactory.getFactory();
        ExpressionFactory.newInstance();
        new ELContextImpl((ELResolver) null);
        JspFactory.setDefaultFactory(new JspFactoryImpl());
    }

    private final ServletContext context;
    private final Model model;
    private final Injector injector;
    private PageLoader pageLoader;

    public Engine(ServletContext context, Model model, Injector injector) {
        this.context = context;
        this.model = model;
        this.injector = injector;
    }

    @Override
    public synchronized Servlet servlet(String jspFile) throws ServletException {
        if (pageLoader == null) {
            prepareCompiler();
            readTaglibs();
            pageLoader = new PageLoader(model.loader);
        }
        return new PageServlet(pageLoader, jspFile);
    }

    /**
     * The compiler keeps an exception in a static field. Made on this thread, its stack trace would
     * pin the app for good.
     */
    private static void prepareCompiler() throws ServletException {
        FutureTask<?> task =
                new FutureTask<>(
                        () ->
                                Class.forName(
                                        "org.eclipse.jdt.internal.compiler.lookup.ReferenceBinding"));
        new Thread(task, "hostel-jasper").start();
        try {
            task.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new ServletException("the JSP compiler cannot be loaded", e.getCause());
        }
    }

    private void readTaglibs() throws ServletException {
        // Descriptors are not validated, and may fetch no external entity.
        TldScanner scanner =
                new TldScanner(context, true, false, true) {
                    @Override
                    public void scanJars() {
                        String[] found = model.list("packed taglibs", 0);
                        for (int i = 0; i < found.length; i += 3) {
                            try {
                                parseTld(
                                        new TldResourcePath(
                                                URI.create(found[i]).toURL(),
                                                found[i + 1],
                                                found[i + 2]));
                            } catch (IOException | SAXException e) {
                                context.log(
                                        "tag library "
                                                + found[i + 2]
                                                + " of "
                                                + found[i]
                                                + " cannot be read",
                                        e);
                            }
                        }
                    }
                };
        try {
            scanner.scan();
        } catch (IOException | SAXException e) {
            throw new ServletException("a tag library descriptor cannot be read", e);
        }
        context.setAttribute(
                TldCache.SERVLET_CONTEXT_ATTRIBUTE_NAME,
                new TldCache(
                        context,
                        scanner.getUriTldResourcePathMap(),
                        scanner.getTldResourcePathTaglibXmlMap()));
    }

    @Override
    public Object newInstance(Class<?> type) throws InvocationTargetException {
        try {
            return injector.adopt(Injector.construct(type));
        } catch (ServletException e) {
            throw new InvocationTargetException(e);
        }
    }

    @Override
    public Object newInstance(String name)
            throws InvocationTargetException, ClassNotFoundException {
        return newInstance(name, model.loader);
    }

    @Override
    public Object newInstance(String name, ClassLoader loader)
            throws InvocationTargetException, ClassNotFoundException {
        return newInstance(loader.loadClass(name));
    }

    @Override
    public void newInstance(Object object) throws InvocationTargetException {
        try {
            injector.adopt(object);
        } catch (ServletException e) {
            throw new InvocationTargetException(e);
        }
    }

    @Override
    public void destroyInstance(Object object) {
        injector.release(object);
    }
}
