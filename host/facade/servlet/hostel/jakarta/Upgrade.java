package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.ServletInputStream;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpUpgradeHandler;
import jakarta.servlet.http.WebConnection;

/** A connection that has left HTTP. It lasts until both its streams are closed, or it breaks. */
final class Upgrade extends Events implements WebConnection {
    private final HttpUpgradeHandler handler;
    private volatile boolean open;

    Upgrade(Request request, HttpUpgradeHandler handler) {
        super(request);
        this.handler = handler;
    }

    boolean isOpen() {
        return open;
    }

    /** Switches protocols and starts the handler. Says whether the request has ended instead. */
    boolean open() {
        if (request.response.status != 101 || !request.response.output.upgrade()) {
            request.context.release(handler);
            return true;
        }
        request.input = new Input(request);
        request.call.listener = this;
        request.call.expect(Call.BROKEN, 0);
        open = true;
        try {
            handler.init(this);
            return false;
        } catch (Throwable thrown) {
            request.context.log("An upgrade handler failed to start", thrown);
            return end();
        }
    }

    @Override
    boolean handle(int event) {
        return (event == Call.RESUME ? bothClosed() : tellStreams(event) != null) && end();
    }

    private boolean bothClosed() {
        return request.input.closed && request.response.output.closed;
    }

    void streamClosed() {
        synchronized (request.call) {
            if (open && bothClosed()) {
                request.call.expect(Call.RESUME, 0);
            }
        }
    }

    private boolean end() {
        synchronized (request.call) {
            open = false;
        }
        try {
            handler.destroy();
        } catch (Throwable thrown) {
            request.context.log("An upgrade handler failed to stop", thrown);
        }
        request.context.release(handler);
        return true;
    }

    @Override
    public ServletInputStream getInputStream() {
        return request.input;
    }

    @Override
    public ServletOutputStream getOutputStream() {
        return request.response.output;
    }

    @Override
    public void close() throws java.io.IOException {
        request.input.close();
        request.response.output.close();
    }
}
