package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.WriteListener;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;

/**
 * A response's body and its buffer, which grows as needed. A short reply crosses to C once, at its
 * end. Take this monitor before the call's, never after it.
 */
final class Output extends ServletOutputStream {
    private static final int DEFAULT_SIZE = 32 * 1024, MAX_SIZE = 64 * 1024 * 1024;
    private static final byte[] EMPTY = {};

    private final ResponseHead response;
    private final Call call;
    private byte[] buffer = EMPTY;
    private int count;
    private boolean behind, awaited, upgraded, finished;
    int size = DEFAULT_SIZE;
    long length = -1;
    long written;
    boolean committed, closed;
    boolean suspended; // after a forward, redirect or sendError: the app's output is dropped
    volatile WriteListener listener;

    Output(ResponseHead response, Call call) {
        this.response = response;
        this.call = call;
    }

    /**
     * Whether a write only adds to the buffer. Those take no lock, so they work on their own copies
     * of the buffer's fields: threads that write at once garble their bytes, and nothing worse.
     */
    private boolean fits(byte[] room, int at, int amount) {
        return amount <= room.length - at
                && !suspended
                && (length <= 0 || amount < length - written);
    }

    @Override
    public void write(int value) throws IOException {
        byte[] room = buffer;
        int at = count;
        if (fits(room, at, 1) && listener == null) {
            room[at] = (byte) value;
            count = at + 1;
            written++;
        } else {
            write(new byte[] {(byte) value}, 0, 1);
        }
    }

    /** False, with nothing written, unless the text is ASCII and fits. */
    boolean putAscii(String text, int offset, int amount) {
        byte[] room = buffer;
        int at = count;
        if (amount <= 0 || !fits(room, at, amount)) {
            return false;
        }
        int allBits = 0;
        for (int i = 0; i < amount; i++) {
            char unit = text.charAt(offset + i);
            room[at + i] = (byte) unit;
            allBits |= unit;
        }
        if (allBits > 127) {
            return false;
        }
        count = at + amount;
        written += amount;
        return true;
    }

    @Override
    public void write(byte[] source, int offset, int amount) throws IOException {
        Objects.checkFromIndexSize(offset, amount, source.length);
        if (listener != null && !closed && !isReady()) {
            throw new IllegalStateException("a non-blocking write needs isReady() to be true");
        }
        put(source, offset, amount);
    }

    synchronized void put(byte[] source, int offset, int amount) throws IOException {
        if (finished || (closed && upgraded)) {
            throw new IOException("the response has ended");
        }
        if (suspended || closed) {
            return;
        }
        boolean last = length > 0 && amount >= length - written && response.trailers == null;
        if (last) {
            amount = (int) Math.max(length - written, 0);
        }
        written += amount;
        int at = count;
        if (at > 0 && amount > size - at) {
            drain(Call.MORE);
            at = 0;
        }
        if (at == 0 && (last || upgraded || amount > size)) {
            send(source, offset, amount, last ? Call.END : Call.FLUSH);
            return;
        }
        if (at + amount > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.min(size, Math.max(4 * at, at + amount + 128)));
        }
        System.arraycopy(source, offset, buffer, at, amount);
        count = at + amount;
        if (last) {
            drain(Call.END);
        }
    }

    private void drain(int mode) throws IOException {
        int amount = Math.min(count, buffer.length);
        count = 0;
        send(buffer, 0, amount, mode == Call.MORE && !committed ? Call.FLUSH : mode);
    }

    private void send(byte[] source, int offset, int amount, int mode) throws IOException {
        if (committed && mode != Call.END) {
            call.write(source, offset, amount, mode);
        } else {
            if (mode == Call.END) {
                shut();
            }
            synchronized (call) {
                commit();
                if (mode == Call.END && response.trailers != null) {
                    response.addTrailers();
                }
                call.write(source, offset, amount, mode);
            }
        }
        behind = true;
    }

    private void commit() {
        if (!committed) {
            committed = true;
            call.commit(
                    response.status, response.getContentType(), length, response.trailers != null);
        }
    }

    private void shut() {
        closed = true;
        buffer = EMPTY;
    }

    @Override
    public synchronized void flush() throws IOException {
        if (finished) {
            throw new IOException("the response has ended");
        }
        if (!suspended && !closed && response.request.upgrade == null) {
            drain(Call.FLUSH);
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (upgraded) {
            shut();
            response.request.upgrade.streamClosed();
        } else if (!suspended && !closed && response.request.upgrade == null) {
            drain(Call.END);
        }
    }

    /** Ends the reply for good: after this no thread goes from here to C. */
    synchronized void finish() {
        try {
            if (!closed) {
                drain(Call.END);
            }
        } catch (IOException clientLeft) {
            return;
        } finally {
            finished = true;
            shut();
        }
    }

    /**
     * Sends the host's error page, or shows that a committed reply is incomplete by breaking it.
     */
    synchronized void fail(int status, String message) throws IOException {
        if (closed) {
            return;
        }
        try {
            if (committed) {
                drain(Call.FLUSH);
                call.abort();
            } else {
                call.sendErrorPage(status, message);
            }
        } finally {
            committed = true;
            shut();
        }
    }

    /** Sends the 101. From then on writes go to the bare connection, unbuffered. */
    synchronized boolean upgrade() {
        if (committed) {
            return false;
        }
        clear();
        length = -1;
        suspended = false;
        commit();
        return upgraded = call.upgrade();
    }

    synchronized void clear() {
        count = 0;
        written = 0;
    }

    synchronized void resize(int wanted) {
        if (committed || written > 0) {
            throw new IllegalStateException(
                    "cannot change the buffer size after content has been written");
        }
        buffer = EMPTY;
        size = Math.min(Math.max(wanted, 8192), MAX_SIZE);
    }

    @Override
    public synchronized boolean isReady() {
        if (listener == null) {
            return true;
        }
        if (behind && !awaited && !closed) {
            behind = awaited = !call.ready(Call.WRITABLE);
            if (awaited) {
                call.expect(Call.WRITABLE, 0);
            }
        }
        return !awaited && !closed;
    }

    static void checkListener(Request request, Object added, Object present) {
        Objects.requireNonNull(added, "the listener");
        if (present != null) {
            throw new IllegalStateException("a listener has already been set");
        }
        if (!request.isAsyncStarted() && (request.upgrade == null || !request.upgrade.isOpen())) {
            throw new IllegalStateException(
                    "non-blocking I/O needs an asynchronous or upgraded request");
        }
    }

    @Override
    public synchronized void setWriteListener(WriteListener added) {
        checkListener(response.request, added, listener);
        listener = added;
        behind = true;
        call.setNonBlocking();
        call.expect(Call.WRITABLE, 0);
    }

    /** Runs on the event Call.WRITABLE. */
    void announce() throws IOException {
        synchronized (this) {
            awaited = false;
        }
        if (isReady()) {
            listener.onWritePossible();
        }
    }
}
