package hostel.jakarta;

import static java.nio.charset.StandardCharsets.*;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.*;

/**
 * A response's writer. It holds back nothing but half a surrogate pair, so resets need not reach
 * it.
 */
final class TextOutput extends PrintWriter {
    private static final int SHORT = 48; // longer text is quicker through the JDK's vector code
    private static final int SLICE = 8192;
    private static final java.io.Writer UNUSED = new java.io.StringWriter(0);

    private final Output output;
    private final Charset charset;
    private final CharsetEncoder encoder; // only for charsets that may carry state between writes
    private char highSurrogate;

    TextOutput(Output output, Charset charset) {
        super(UNUSED);
        lock = output;
        this.output = output;
        this.charset = charset;
        encoder =
                charset == UTF_8 || charset == ISO_8859_1 || charset == US_ASCII
                        ? null
                        : charset.newEncoder()
                                .onMalformedInput(CodingErrorAction.REPLACE)
                                .onUnmappableCharacter(CodingErrorAction.REPLACE);
    }

    @Override
    public void write(int c) {
        if (c < 0 || c > 127 || encoder != null || highSurrogate != 0 || output.listener != null) {
            put(String.valueOf((char) c));
            return;
        }
        try {
            output.write(c);
        } catch (IOException e) {
            setError();
        }
    }

    @Override
    public void write(String text, int offset, int length) {
        if (length <= SHORT
                && encoder == null
                && highSurrogate == 0
                && output.putAscii(text, offset, length)) {
            return;
        }
        do {
            put(text.substring(offset, offset + Math.min(length, SLICE)));
            offset += SLICE;
        } while ((length -= SLICE) > 0);
    }

    @Override
    public void write(char[] text, int offset, int length) {
        do {
            put(new String(text, offset, Math.min(length, SLICE)));
            offset += SLICE;
        } while ((length -= SLICE) > 0);
    }

    private void put(String text) {
        if (highSurrogate != 0) {
            text = highSurrogate + text;
            highSurrogate = 0;
        }
        int last = text.length() - 1;
        if (last >= 0 && Character.isHighSurrogate(text.charAt(last))) {
            highSurrogate = text.charAt(last);
            text = text.substring(0, last);
        }
        try {
            if (encoder == null) {
                byte[] bytes = text.getBytes(charset);
                output.put(bytes, 0, bytes.length);
            } else {
                ByteBuffer bytes =
                        ByteBuffer.allocate(
                                (int) (encoder.maxBytesPerChar() * (text.length() + 4)));
                encoder.encode(CharBuffer.wrap(text), bytes, false);
                output.put(bytes.array(), 0, bytes.position());
            }
        } catch (IOException e) {
            setError();
        }
    }

    @Override
    public void println(String line) {
        print(line);
        println();
    }

    @Override
    public void println() {
        write('\n');
    }

    @Override
    public void flush() {
        try {
            output.flush();
        } catch (IOException e) {
            setError();
        }
    }

    @Override
    public void close() {
        try {
            output.close();
        } catch (IOException e) {
            setError();
        }
    }
}
