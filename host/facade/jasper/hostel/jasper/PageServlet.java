package hostel.jasper;

import jakarta.servlet.ServletConfig;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;

import org.apache.jasper.servlet.JspServlet;

import java.util.Enumeration;
import java.util.Map;

/** Jasper's servlet, with the host's defaults for the parameters that the app leaves unset. */
@SuppressWarnings("serial")
final class PageServlet extends JspServlet {
    private static final Map<String, String> DEFAULTS =
            Map.of(
                    "compilerSourceVM", "17",
                    "compilerTargetVM", "17",
                    "modificationTestInterval", "1",
                    "displaySourceFragment", "false",
                    "mappedfile", "false");

    private final ClassLoader pageLoader;
    private final String jspFile;

    PageServlet(ClassLoader pageLoader, String jspFile) {
        this.pageLoader = pageLoader;
        this.jspFile = jspFile;
    }

    /** Jasper takes the thread's loader as the parent of its pages. */
    @Override
    public void init(ServletConfig config) throws ServletException {
        Thread.currentThread().setContextClassLoader(pageLoader);
        try {
            super.init(new Config(config));
        } finally {
            restoreLoader();
        }
    }

    private void restoreLoader() {
        if (Thread.currentThread().getContextClassLoader() == pageLoader) {
            Thread.currentThread().setContextClassLoader(pageLoader.getParent());
        }
    }

    private final class Config implements ServletConfig {
        private final ServletConfig declared;

        Config(ServletConfig declared) {
            this.declared = declared;
        }

        @Override
        public String getInitParameter(String name) {
            if (jspFile != null && name.equals("jspFile")) {
                // Jasper has taken the loader by now, and is about to run the page's jspInit.
                restoreLoader();
                return jspFile;
            }
            String value = declared.getInitParameter(name);
            return value != null ? value : DEFAULTS.get(name);
        }

        @Override
        public Enumeration<String> getInitParameterNames() {
            return declared.getInitParameterNames();
        }

        @Override
        public String getServletName() {
            return declared.getServletName();
        }

        @Override
        public ServletContext getServletContext() {
            return declared.getServletContext();
        }
    }
}
