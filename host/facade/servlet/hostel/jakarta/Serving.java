package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequestEvent;
import jakarta.servlet.ServletRequestListener;

import java.io.IOException;

/** The start and the end of a request. Both say whether it has ended or goes on by events. */
final class Serving {
    private Serving() {}

    /** Called from serve.c. {@code outcome} is Call.PROCEED or what is to be sent instead. */
    static boolean serve(
            Context context,
            long handle,
            int method,
            boolean hasBody,
            int[] filters,
            int servlet,
            int outcome) {
        Request request = new Request(context, new Call(handle), method, hasBody, servlet >> 1);
        ClassLoader outer = context.enter();
        boolean ended = true;
        try {
            Throwable failure = null;
            try {
                announce(request);
                if (outcome == Call.PROCEED) {
                    Chain.run(context, request, filters, servlet, request, request.response);
                } else {
                    refuse(request, outcome);
                }
            } catch (Throwable thrown) {
                failure = thrown;
            }
            ended =
                    request.async != null
                            ? request.async.settle(failure)
                            : conclude(request, failure);
            return ended;
        } finally {
            leave(request, ended, outer);
        }
    }

    private static void announce(Request request) {
        for (ServletRequestListener listener : request.context.listeners.request) {
            listener.requestInitialized(new ServletRequestEvent(request.context, request));
            request.listenersTold++;
        }
    }

    private static void refuse(Request request, int outcome) throws ServletException, IOException {
        if (outcome == Call.SHOW_LOGIN_PAGE) {
            Dispatcher.showLoginPage(request, request.response);
        } else {
            request.response.sendError(outcome, request.call.text(Call.REFUSAL));
        }
    }

    /** Reports any error, tells the listeners, and then ends the reply or upgrades. */
    static boolean conclude(Request request, Throwable failure) {
        Response response = request.response;
        request.asyncSupported = false;
        if (failure != null || response.errorPending) {
            request.upgrade = null;
            ErrorPages.report(request, failure);
        }
        if (request.async != null) {
            request.async.announceCompletion();
        }
        while (request.listenersTold > 0) {
            try {
                request.context.listeners.request[--request.listenersTold].requestDestroyed(
                        new ServletRequestEvent(request.context, request));
            } catch (Throwable thrown) {
                request.context.log("A request listener failed", thrown);
            }
        }
        return request.upgrade == null || request.upgrade.open();
    }

    /** Gives the thread back as it came. Once the request has ended, Java lets go of the C half. */
    static void leave(Request request, boolean ended, ClassLoader outer) {
        try {
            if (ended) {
                request.response.output.finish();
            }
        } finally {
            if (ended) {
                request.call.close();
            }
            Thread.interrupted();
            Context.leave(outer);
        }
    }
}
