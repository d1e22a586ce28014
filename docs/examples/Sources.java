import com.sun.net.httpserver.HttpServer;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;

/** A class is only bytes: here some come over HTTP, and some are made on the spot. */
public class Sources {
    public static class Remote {}

    static void download() throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext(
                "/",
                exchange -> {
                    try (exchange;
                            InputStream in =
                                    Sources.class.getResourceAsStream(
                                            exchange.getRequestURI().getPath())) {
                        exchange.sendResponseHeaders(200, 0);
                        in.transferTo(exchange.getResponseBody());
                    }
                });
        server.start();
        URL root = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/").toURL();
        try (URLClassLoader loader = new URLClassLoader("web", new URL[] {root}, null)) {
            System.out.println(Class.forName("Sources$Remote", true, loader).getName());
        } finally {
            server.stop(0);
        }
    }

    /** The class file of {@code public class Generated {}}, less its constructor. */
    static byte[] generate() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(61); // the version: Java 17
        out.writeShort(5); // four constants follow: a text and a class, twice
        int index = 1;
        for (String name : new String[] {"Generated", "java/lang/Object"}) {
            out.writeByte(1);
            out.writeUTF(name);
            out.writeByte(7);
            out.writeShort(index);
            index += 2;
        }
        // Flags, this class and its superclass; no interfaces, fields, methods or attributes.
        for (int value : new int[] {0x21, 2, 4, 0, 0, 0, 0}) {
            out.writeShort(value);
        }
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        download();
        System.out.println(MethodHandles.lookup().defineClass(generate()).getName());
    }
}
