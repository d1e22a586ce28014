package hostel.jakarta;

import jakarta.servlet.*;

import java.io.IOException;

/**
 * The filters and servlet of one dispatch. A link is twice an index, plus 1 if it supports async.
 */
final class Chain implements FilterChain {
    private final Context context;
    private final Request base;
    private final int[] filters;
    private final int servletLink;
    private final Servlet servlet;
    private int next;

    private Chain(Context context, Request base, int[] filters, int servletLink, Servlet servlet) {
        this.context = context;
        this.base = base;
        this.filters = filters;
        this.servletLink = servletLink;
        this.servlet = servlet;
    }

    /** {@code base} is null if the request is wholly the app's own, and so are filters if none. */
    static void run(
            Context context,
            Request base,
            int[] filters,
            int servletLink,
            ServletRequest request,
            ServletResponse response)
            throws ServletException, IOException {
        Servlet servlet;
        try {
            servlet = context.servlet(servletLink >> 1);
        } catch (UnavailableException e) {
            ErrorPages.sendUnavailable(response, e);
            return;
        }
        new Chain(context, base, filters, servletLink, servlet).doFilter(request, response);
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response)
            throws IOException, ServletException {
        boolean isFilter = filters != null && next < filters.length;
        int link = isFilter ? filters[next++] : servletLink;
        boolean forbidsAsync = base != null && base.asyncSupported && (link & 1) == 0;
        try {
            if (forbidsAsync) {
                base.asyncSupported = false;
            }
            if (isFilter) {
                context.filter(link >> 1).doFilter(request, response, this);
            } else {
                servlet.service(request, response);
            }
        } catch (UnavailableException e) {
            // Only the servlet that threw it goes out of service, not one that dispatched there.
            if (!isFilter && base != null && base.lastUnavailable != e) {
                base.lastUnavailable = e;
                context.unavailable(link >> 1, e);
            }
            throw e;
        } catch (IOException | ServletException | RuntimeException e) {
            throw e;
        } catch (Throwable other) {
            // Filters and error pages that take Exception count on getting errors this way too.
            if (other instanceof VirtualMachineError && !(other instanceof StackOverflowError)) {
                throw other;
            }
            throw new ServletException(other);
        } finally {
            if (forbidsAsync) {
                base.asyncSupported = true;
            }
        }
    }
}
