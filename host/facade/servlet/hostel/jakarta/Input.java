package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;

import java.io.IOException;
import java.util.Objects;

/** A request's body, or what the client sends on an upgraded connection. */
final class Input extends ServletInputStream {
    private static final int SMALL_READ = 1024; // smaller ones share a crossing through the buffer

    private final Request request;
    private final Call call;
    private byte[] buffer;
    private int position, limit;
    private boolean drained, endAnnounced;
    volatile boolean closed;
    volatile ReadListener listener;

    Input(Request request) {
        this.request = request;
        call = request.call;
    }

    @Override
    public synchronized int read() throws IOException {
        check();
        return position < limit || fill() ? buffer[position++] & 255 : -1;
    }

    @Override
    public synchronized int read(byte[] target, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, target.length);
        if (length == 0) {
            return 0;
        }
        check();
        if (position == limit && length >= SMALL_READ) {
            return receive(target, offset, length);
        }
        if (position == limit && !fill()) {
            return -1;
        }
        int count = Math.min(length, limit - position);
        System.arraycopy(buffer, position, target, offset, count);
        position += count;
        return count;
    }

    private void check() throws IOException {
        call.address();
        if (closed) {
            throw new IOException("Stream closed");
        }
        if (listener != null && !isReady() && !isFinished()) {
            throw new IllegalStateException("a non-blocking read needs isReady() to be true");
        }
    }

    private boolean fill() throws IOException {
        if (buffer == null) {
            buffer = new byte[SMALL_READ];
        }
        int count = receive(buffer, 0, buffer.length);
        position = 0;
        limit = Math.max(count, 0);
        return count > 0;
    }

    private int receive(byte[] target, int offset, int length) throws IOException {
        int count = drained ? -1 : call.read(target, offset, length);
        drained = count < 0;
        if (listener != null && !endAnnounced && (drained || call.readFinished())) {
            call.expect(Call.READABLE, 0); // for onAllDataRead, should no callback be running
        }
        return count;
    }

    @Override
    public int available() {
        return limit - position + call.available();
    }

    @Override
    public boolean isFinished() {
        return position == limit && (drained || call.readFinished());
    }

    @Override
    public boolean isReady() {
        if (listener == null || position < limit) {
            return true;
        }
        boolean ready = !isFinished() && call.ready(Call.READABLE);
        if (!ready && !endAnnounced) {
            call.expect(Call.READABLE, 0);
        }
        return ready;
    }

    @Override
    public void setReadListener(ReadListener added) {
        Output.checkListener(request, added, listener);
        listener = added;
        call.expect(Call.READABLE, 0);
    }

    /** Runs on the event Call.READABLE. */
    void announce() throws IOException {
        if (!closed && isReady()) {
            listener.onDataAvailable();
        }
        if (!endAnnounced && isFinished()) {
            endAnnounced = true;
            listener.onAllDataRead();
        }
    }

    @Override
    public void close() {
        closed = true;
        if (request.upgrade != null) {
            request.upgrade.streamClosed();
        }
    }
}
