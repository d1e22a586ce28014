import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A build step for the Servlet API jars given as arguments. HttpServlet and its like load their
 * error messages as they are initialised, which is a third of the time to the first reply. This
 * points their calls of ResourceBundle.getBundle(String) at hostel.core.Messages, which waits.
 */
public final class DeferMessages {
    private static final int UTF8 = 1;
    private static final int CLASS = 7;
    private static final int METHOD = 10;

    /** The size of a constant after its tag (JVMS 4.4). A Utf8 adds its length. */
    private static final int[] SIZES = {
        0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2
    };

    private final ByteBuffer code;
    private final int[] offsets;
    private int end = 10;

    private DeferMessages(byte[] bytes) {
        code = ByteBuffer.wrap(bytes);
        offsets = new int[code.getChar(8)];
        for (int i = 1; i < offsets.length; i++) {
            int tag = code.get(offsets[i] = end);
            end += 1 + SIZES[tag] + (tag == UTF8 ? code.getChar(end + 1) : 0);
            i += SIZES[tag] == 8 ? 1 : 0;
        }
    }

    public static void main(String[] jars) throws IOException {
        for (String path : jars) {
            try (FileSystem jar = FileSystems.newFileSystem(Path.of(path));
                    Stream<Path> files = Files.walk(jar.getPath("/"))) {
                for (Path file :
                        files.filter(name -> name.toString().endsWith(".class")).toList()) {
                    new DeferMessages(Files.readAllBytes(file)).redirect(file);
                }
            }
        }
    }

    /** The offset of the constant that the one at {@code offset} names first (0) or second (1). */
    private int follow(int offset, int operand) {
        return offsets[code.getChar(offset + 1 + 2 * operand)];
    }

    private String text(int offset) {
        return new String(
                code.array(), offset + 3, code.getChar(offset + 1), StandardCharsets.UTF_8);
    }

    private String method(int offset) {
        int member = follow(offset, 1);
        return text(follow(follow(offset, 0), 0))
                + "."
                + text(follow(member, 0))
                + text(follow(member, 1));
    }

    private void redirect(Path file) throws IOException {
        String wanted =
                "java/util/ResourceBundle.getBundle(Ljava/lang/String;)Ljava/util/ResourceBundle;";
        for (int offset : offsets) {
            if (offset != 0 && code.get(offset) == METHOD && method(offset).equals(wanted)) {
                code.putChar(8, (char) (offsets.length + 2));
                code.putChar(offset + 1, (char) (offsets.length + 1));
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                DataOutputStream out = new DataOutputStream(bytes);
                out.write(code.array(), 0, end);
                out.writeByte(UTF8);
                out.writeUTF("hostel/core/Messages");
                out.writeByte(CLASS);
                out.writeShort(offsets.length);
                out.write(code.array(), end, code.limit() - end);
                Files.write(file, bytes.toByteArray());
                return;
            }
        }
    }
}
