package sample;

import greeter.Greeter;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import java.io.IOException;

/** Shows which copy of the library this app got, and from where. */
public abstract class LibraryPage extends HttpServlet {
    private static final long serialVersionUID = 1;

    private static final String PAGE =
            """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>%1$s</title>
            <link rel="stylesheet" href="samples.css">
            <h1>%1$s</h1>
            <p>The library says: <q>%2$s</q></p>
            <dl>
              <dt>Version</dt><dd>greeter %3$s</dd>
              <dt>Loader</dt><dd>%4$s (%5$s)</dd>
              <dt>Jar</dt><dd><code>%6$s</code></dd>
            </dl>
            <p><a href="/">All samples</a></p>
            """;

    protected abstract String greeting();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        ClassLoader loader = Greeter.class.getClassLoader();
        response.setContentType("text/html;charset=UTF-8");
        response.getWriter()
                .write(
                        PAGE.formatted(
                                text(request.getContextPath()),
                                text(greeting()),
                                text(Greeter.class.getPackage().getImplementationVersion()),
                                text(loader),
                                loader == getClass().getClassLoader() ? "this app's own" : "shared",
                                text(
                                        Greeter.class
                                                .getProtectionDomain()
                                                .getCodeSource()
                                                .getLocation())));
    }

    private static String text(Object value) {
        return String.valueOf(value).replace("&", "&amp;").replace("<", "&lt;");
    }
}
