package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.*;
import jakarta.servlet.http.HttpServletRequest;

import java.util.ArrayList;
import java.util.List;

/**
 * The asynchronous cycles of one request. Any thread may ask for a completion or a dispatch; the
 * host's thread carries it out in {@link #settle}, once the app's code on that thread has returned.
 */
final class Async extends Events implements AsyncContext {
    private enum State {
        DISPATCHED,
        WAITING,
        DISPATCH_ASKED,
        COMPLETION_ASKED,
        COMPLETE
    }

    private enum Notice {
        START,
        TIMEOUT,
        ERROR,
        COMPLETE
    }

    private record Registration(
            AsyncListener listener, ServletRequest request, ServletResponse response) {}

    private static final long DEFAULT_TIMEOUT = 30_000;
    private static final String[] PATH_ATTRIBUTES = {
        ASYNC_REQUEST_URI,
        ASYNC_CONTEXT_PATH,
        ASYNC_SERVLET_PATH,
        ASYNC_PATH_INFO,
        ASYNC_QUERY_STRING,
        ASYNC_MAPPING
    };

    private final Object lock = new Object();
    private final List<Registration> listeners = new ArrayList<>();
    private volatile State state = State.DISPATCHED;
    private boolean starting; // the dispatch that called startAsync has yet to return
    private boolean parked; // no host thread is at work, so a change needs an event
    private boolean failing; // the error of this cycle is being dealt with
    private boolean broken; // which is told once, so no later cycle may wait
    private long timeout, waitingSince;
    private ServletRequest suppliedRequest;
    private ServletResponse suppliedResponse;
    private Dispatcher target;
    private String lastTarget;
    private Throwable taskFailure;

    Async(Request request) {
        super(request);
        request.call.listener = this;
    }

    Async begin(ServletRequest newRequest, ServletResponse newResponse) {
        List<Registration> earlier;
        synchronized (lock) {
            if (state != State.DISPATCHED) {
                throw new IllegalStateException(
                        "startAsync was called twice, or the request has ended");
            }
            state = State.WAITING;
            starting = true;
            failing = false;
            timeout = DEFAULT_TIMEOUT;
            suppliedRequest = newRequest;
            suppliedResponse = newResponse;
            earlier = new ArrayList<>(listeners);
            listeners.clear();
        }
        tell(earlier, Notice.START, null);
        return this;
    }

    boolean isStarted() {
        synchronized (lock) {
            return starting || state == State.WAITING;
        }
    }

    boolean holdsWrappers() {
        return isStarted() && !hasOriginalRequestAndResponse();
    }

    // The app's side

    /** The caller holds the lock. */
    private void ask(State wanted) {
        if (state != State.WAITING) {
            throw new IllegalStateException("the request has already been completed or dispatched");
        }
        state = wanted;
        if (parked) {
            parked = false;
            request.call.expect(Call.RESUME, 0);
        }
    }

    @Override
    public void complete() {
        synchronized (lock) {
            if (state != State.COMPLETION_ASKED) {
                ask(State.COMPLETION_ASKED);
            }
        }
    }

    @Override
    public void dispatch() {
        if (getRequest() == request && lastTarget != null) {
            dispatch(lastTarget);
        } else {
            HttpServletRequest from =
                    getRequest() instanceof HttpServletRequest http ? http : request;
            String uri = from.getRequestURI(), root = from.getContextPath();
            dispatch(
                    uri.startsWith(root + "/")
                            ? uri.substring(root.length())
                            : Call.encodePath(
                                    Route.join(from.getServletPath(), from.getPathInfo())));
        }
    }

    @Override
    public void dispatch(ServletContext context, String path) {
        if (!(context instanceof Context view) || view.main() != request.context) {
            throw new UnsupportedOperationException("cannot dispatch to another app");
        }
        dispatch(path);
    }

    @Override
    public void dispatch(String path) {
        synchronized (lock) {
            getRequest();
            target = Dispatcher.required(request.context, path);
            lastTarget = path;
            ask(State.DISPATCH_ASKED);
        }
    }

    @Override
    public void start(Runnable task) {
        request.call.spawn(
                new Runnable() {
                    @Override
                    public void run() {
                        ClassLoader outer = request.context.enter();
                        try {
                            task.run();
                        } catch (Throwable thrown) {
                            taskFailed(thrown);
                        } finally {
                            Thread.interrupted();
                            Context.leave(outer);
                        }
                    }
                });
    }

    private void taskFailed(Throwable thrown) {
        synchronized (lock) {
            if (state == State.WAITING && taskFailure == null) {
                taskFailure = thrown;
                request.call.expect(Call.RESUME, 0);
                return;
            }
        }
        request.context.log("An asynchronous task failed", thrown);
    }

    private <T> T supplied(T object) {
        if (state == State.COMPLETE || state == State.DISPATCHED || state == State.DISPATCH_ASKED) {
            throw new IllegalStateException("the request has already been completed or dispatched");
        }
        return object;
    }

    @Override
    public ServletRequest getRequest() {
        synchronized (lock) {
            return supplied(suppliedRequest);
        }
    }

    @Override
    public ServletResponse getResponse() {
        synchronized (lock) {
            return supplied(suppliedResponse);
        }
    }

    @Override
    public void addListener(
            AsyncListener listener, ServletRequest itsRequest, ServletResponse itsResponse) {
        synchronized (lock) {
            request.call.address();
            listeners.add(new Registration(listener, itsRequest, itsResponse));
        }
    }

    @Override
    public void setTimeout(long milliseconds) {
        synchronized (lock) {
            request.call.address();
            timeout = milliseconds;
            if (parked) {
                park();
            }
        }
    }

    @Override
    public long getTimeout() {
        return timeout;
    }

    @Override
    public void addListener(AsyncListener listener) {
        addListener(listener, null, null);
    }

    @Override
    public boolean hasOriginalRequestAndResponse() {
        return suppliedRequest == request && suppliedResponse == request.response;
    }

    @Override
    public <T extends AsyncListener> T createListener(Class<T> type) throws ServletException {
        return request.context.create(type);
    }

    // The host's side

    private long timeLeft() {
        return timeout - (System.nanoTime() - waitingSince) / 1_000_000;
    }

    /**
     * The caller holds the lock. To expect a break is to keep the request open with no time limit.
     */
    private void park() {
        parked = true;
        request.call.expect(timeout > 0 ? Call.TIMEOUT : Call.BROKEN, Math.max(timeLeft(), 1));
    }

    @Override
    boolean handle(int event) {
        boolean waiting;
        Throwable failure;
        synchronized (lock) {
            parked = false;
            broken |= event == Call.BROKEN;
            waiting = state == State.WAITING;
            failure = taskFailure;
            taskFailure = null;
        }
        if (waiting && failure == null) {
            if (event == Call.TIMEOUT && timeout > 0 && timeLeft() <= 0) {
                fail(Notice.TIMEOUT, null);
            } else {
                failure = tellStreams(event);
            }
        }
        return settle(failure);
    }

    /** Does what the app has asked for, until the request has ended (true) or must wait. */
    boolean settle(Throwable failure) {
        while (true) {
            synchronized (lock) {
                if (starting) {
                    starting = false;
                    waitingSince = System.nanoTime();
                }
                if (failure == null && state == State.WAITING && broken) {
                    state = State.COMPLETION_ASKED;
                } else if (failure == null && state == State.WAITING) {
                    park();
                    return false;
                }
                if (state == State.DISPATCHED) {
                    state = failure == null || failing ? State.COMPLETION_ASKED : State.WAITING;
                }
            }
            if (failure != null && state == State.WAITING) {
                fail(Notice.ERROR, failure);
            } else if (failure != null && state == State.DISPATCH_ASKED) {
                request.context.log("A request failed after it had asked for a dispatch", failure);
            } else if (state == State.COMPLETION_ASKED) {
                return Serving.conclude(request, failure);
            }
            failure = state == State.DISPATCH_ASKED ? runDispatch() : null;
        }
    }

    /** The listeners may deal with it; if none does, the error page may; then the request ends. */
    private void fail(Notice notice, Throwable failure) {
        failing = true;
        tell(registered(), notice, failure);
        if (isStarted()) {
            if (failure == null && !request.response.errorPending) {
                request.response.status = 500;
            }
            ErrorPages.report(request, failure);
        }
        synchronized (lock) {
            state = state == State.WAITING ? State.COMPLETION_ASKED : state;
        }
    }

    private Throwable runDispatch() {
        synchronized (lock) {
            state = State.DISPATCHED;
        }
        try {
            if (request.getAttribute(ASYNC_REQUEST_URI) == null) {
                Object[] paths = Dispatched.pathsOf(request);
                for (int i = 0; i < paths.length; i++) {
                    request.setAttribute(PATH_ATTRIBUTES[i], paths[i]);
                }
            }
            request.asyncSupported = true;
            if (!request.response.errorPending) {
                request.response.output.suspended = false;
                target.dispatch(DispatcherType.ASYNC, null, suppliedRequest, suppliedResponse);
            }
            return null;
        } catch (Throwable thrown) {
            return thrown;
        }
    }

    void announceCompletion() {
        tell(registered(), Notice.COMPLETE, null);
        synchronized (lock) {
            state = State.COMPLETE;
            listeners.clear();
        }
    }

    private List<Registration> registered() {
        synchronized (lock) {
            return new ArrayList<>(listeners);
        }
    }

    private void tell(List<Registration> registrations, Notice notice, Throwable failure) {
        for (Registration each : registrations) {
            AsyncEvent event =
                    new AsyncEvent(
                            this,
                            each.request != null ? each.request : suppliedRequest,
                            each.response != null ? each.response : suppliedResponse,
                            failure);
            try {
                switch (notice) {
                    case START -> each.listener.onStartAsync(event);
                    case TIMEOUT -> each.listener.onTimeout(event);
                    case ERROR -> each.listener.onError(event);
                    default -> each.listener.onComplete(event);
                }
            } catch (Throwable thrown) {
                request.context.log("An async listener failed", thrown);
            }
        }
    }
}
