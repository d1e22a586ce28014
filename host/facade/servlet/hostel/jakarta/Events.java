package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.ReadListener;
import jakarta.servlet.WriteListener;

import java.io.IOException;
import java.util.function.IntPredicate;

/** A request that goes on by the events of its call. They come one at a time, on the app's lane. */
abstract class Events implements IntPredicate {
    final Request request;

    Events(Request request) {
        this.request = request;
    }

    /** Says whether the request has ended. */
    abstract boolean handle(int event);

    @Override
    public final boolean test(int event) {
        ClassLoader outer = request.context.enter();
        boolean ended = true;
        try {
            return ended = handle(event);
        } finally {
            Serving.leave(request, ended, outer);
        }
    }

    /**
     * Passes an event to the listeners of non-blocking I/O. Gives the failure, if there was one.
     */
    final Throwable tellStreams(int event) {
        ReadListener reading = request.input == null ? null : request.input.listener;
        WriteListener writing = request.response.output.listener;
        try {
            if (event == Call.READABLE && reading != null) {
                request.input.announce();
            } else if (event == Call.WRITABLE && writing != null) {
                request.response.output.announce();
            } else if (event == Call.BROKEN) {
                throw new IOException("Broken pipe: the connection was lost");
            }
            return null;
        } catch (Throwable failure) {
            try {
                if (reading != null && event != Call.WRITABLE) {
                    reading.onError(failure);
                }
                if (writing != null && event != Call.READABLE) {
                    writing.onError(failure);
                }
            } catch (Throwable thrown) {
                request.context.log("An I/O listener failed in onError", thrown);
            }
            return failure;
        }
    }
}
