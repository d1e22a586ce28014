package hostel.jakarta;

import static jakarta.servlet.RequestDispatcher.*;

import hostel.core.Call;
import hostel.core.Log;

import jakarta.servlet.*;
import jakarta.servlet.http.HttpServletResponse;

import java.io.IOException;

/** Turns an exception or a sendError into the app's error page, or else the host's. */
final class ErrorPages {
    private ErrorPages() {}

    static void sendUnavailable(ServletResponse response, UnavailableException e)
            throws IOException {
        if (!(response instanceof HttpServletResponse http) || response.isCommitted()) {
            return;
        }
        if (e.getUnavailableSeconds() > 0) {
            http.setIntHeader("Retry-After", e.getUnavailableSeconds());
        }
        http.sendError(e.isPermanent() ? 404 : 503);
    }

    /** {@code failure} is null if the response holds an error status already. */
    static void report(Request request, Throwable failure) {
        Response response = request.response;
        try {
            if (failure != null) {
                failure = accept(request, failure);
            } else if (request.getAttribute(ERROR_EXCEPTION) instanceof Throwable named) {
                failure = named; // as frameworks do before they call sendError
            }
            int status = response.status;
            String message = response.errorMessage;
            String page = failure == null ? null : pageFor(request.call, failure);
            Throwable shown = page == null ? failure : rootOf(failure);
            if (page == null) {
                page = request.call.statusPage(status);
            }
            String told = message != null || failure == null ? message : failure.getMessage();
            boolean committed = !response.reopen();
            boolean heard = !response.output.closed && !request.call.ready(Call.BROKEN);
            if (page != null && heard && show(request, page, shown, told)) {
                if (!response.errorPending && !committed) {
                    return;
                }
                // An error page that itself sends an error gets the host's page.
                status = response.errorPending ? response.status : status;
            }
            if (status >= 400 || committed) { // sendError(304) and the like have no page
                response.output.fail(status, message);
            }
        } catch (IOException clientLeft) {
            request.call.abort();
        } finally {
            response.errorPending = false;
        }
    }

    /** Logs the failure and sets the status for it. Gives what the error page is to be told. */
    private static Throwable accept(Request request, Throwable failure) throws IOException {
        Response response = request.response;
        // The client, or the session store, is only to blame for what the host itself throws.
        boolean ofTransfer = stemsFrom(failure, IOException.class);
        int status =
                ofTransfer || stemsFrom(failure, IllegalStateException.class)
                        ? request.call.failureStatus()
                        : 500;
        String doing = request.getMethod() + " " + request.getRequestURI() + " failed";
        if (status >= 500) {
            request.context.log(doing, failure);
        } else if (status != 400 || !request.call.ready(Call.BROKEN)) { // leaving is no news
            Log.write(Log.INFO, request.context.name, doing + " through the client: " + failure);
        }
        if (response.reopen() && failure instanceof UnavailableException e) {
            sendUnavailable(response, e);
            return null;
        }
        response.status = status;
        response.errorMessage = status == 503 ? request.call.text(Call.REFUSAL) : null;
        return failure;
    }

    private static boolean stemsFrom(Throwable failure, Class<?> type) {
        for (int depth = 0; failure != null && depth < 32; depth++, failure = failure.getCause()) {
            if (type.isInstance(failure)) {
                return true;
            }
        }
        return false;
    }

    private static Throwable rootOf(Throwable failure) {
        return failure instanceof ServletException e && e.getRootCause() != null
                ? e.getRootCause()
                : failure;
    }

    private static String pageFor(Call call, Throwable failure) {
        for (Throwable thrown : new Throwable[] {failure, rootOf(failure)}) {
            for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
                String page = call.exceptionPage(type.getName());
                if (page != null) {
                    return page;
                }
            }
        }
        return null;
    }

    private static boolean show(Request request, String page, Throwable failure, String message) {
        try {
            request.setAttribute(ERROR_STATUS_CODE, request.response.status);
            request.setAttribute(ERROR_MESSAGE, message == null ? "" : message);
            request.setAttribute(ERROR_EXCEPTION, failure);
            request.setAttribute(ERROR_EXCEPTION_TYPE, failure == null ? null : failure.getClass());
            request.setAttribute(ERROR_REQUEST_URI, request.getRequestURI());
            request.setAttribute(
                    ERROR_SERVLET_NAME, request.context.servletName(request.servletIndex));
            // servlet61-begin
            request.setAttribute(ERROR_METHOD, request.getMethod());
            request.setAttribute(ERROR_QUERY_STRING, request.getQueryString());
            // servlet61-end
            Dispatcher.required(request.context, page).showError(request, request.response);
            return true;
        } catch (Throwable thrown) {
            request.context.log("The error page " + page + " failed", thrown);
            return false;
        }
    }
}
