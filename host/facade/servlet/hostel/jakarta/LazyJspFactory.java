package hostel.jakarta;

import jakarta.servlet.Servlet;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.jsp.JspApplicationContext;
import jakarta.servlet.jsp.JspEngineInfo;
import jakarta.servlet.jsp.JspFactory;
import jakarta.servlet.jsp.PageContext;

/**
 * The default JspFactory until Jasper has started: frameworks ask for it before any page runs.
 * WebAppClassLoader initialises this class when it is first asked for JspFactory.
 */
final class LazyJspFactory extends JspFactory {
    static {
        if (getDefaultFactory() == null) {
            setDefaultFactory(new LazyJspFactory());
        }
    }

    private volatile JspFactory real;

    private JspFactory real() {
        if (real == null) {
            real = Pages.factory();
        }
        return real;
    }

    @Override
    public PageContext getPageContext(
            Servlet servlet,
            ServletRequest request,
            ServletResponse response,
            String errorPage,
            boolean needsSession,
            int buffer,
            boolean autoFlush) {
        return real().getPageContext(
                        servlet, request, response, errorPage, needsSession, buffer, autoFlush);
    }

    @Override
    public void releasePageContext(PageContext page) {
        real().releasePageContext(page);
    }

    @Override
    public JspEngineInfo getEngineInfo() {
        return real().getEngineInfo();
    }

    @Override
    public JspApplicationContext getJspApplicationContext(ServletContext context) {
        return real().getJspApplicationContext(context);
    }
}
