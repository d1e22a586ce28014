package bench;

import jakarta.servlet.AsyncContext;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;

import kit.Probe;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;

/** The other things that requests commonly do. */
public class Work extends Probe {
    public static class Stamp extends HttpFilter {
        @Override
        protected void doFilter(
                HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                throws IOException, ServletException {
            request.setAttribute(getFilterName(), request.getRequestURI());
            response.addHeader("X-Filter", getFilterName());
            chain.doFilter(request, response);
        }
    }

    private final ExecutorService executor = Executors.newSingleThreadExecutor();

    public Work() {
        ask(
                "sleep",
                (req, res) -> {
                    Thread.sleep(Long.parseLong(req.getParameter("ms")));
                    return "slept";
                });
        ask("filtered", (req, res) -> req.getAttribute("five"));
        ask(
                "session",
                (req, res) -> {
                    if (req.getSession().getAttribute("visits") == null) {
                        req.getSession().setAttribute("visits", new AtomicLong());
                    }
                    AtomicLong visits = (AtomicLong) req.getSession().getAttribute("visits");
                    return visits.incrementAndGet() > 1 ? "known" : "new";
                });
        act(
                "json",
                (req, res) -> {
                    String body =
                            new String(req.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
                    res.setContentType("application/json");
                    res.getOutputStream()
                            .write(("{\"echo\":" + body + "}").getBytes(StandardCharsets.UTF_8));
                });
        act(
                "async",
                (req, res) -> {
                    AsyncContext async = req.startAsync();
                    executor.execute(() -> finish(async));
                });
        ask(
                "upload",
                (req, res) -> {
                    InputStream in = req.getInputStream();
                    return in.transferTo(OutputStream.nullOutputStream());
                });
        act(
                "download",
                (req, res) -> {
                    byte[] block = new byte[16 << 10];
                    for (int i = 0; i < (100 << 20) / block.length; i++) {
                        res.getOutputStream().write(block);
                    }
                });
    }

    private static void finish(AsyncContext async) {
        try {
            async.getResponse().getWriter().write("later");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        async.complete();
    }

    @Override
    public void destroy() {
        executor.shutdown();
    }
}
