import io.undertow.Handlers;
import io.undertow.Undertow;
import io.undertow.UndertowOptions;
import io.undertow.server.handlers.PathHandler;
import io.undertow.server.handlers.cache.DirectBufferCache;
import io.undertow.server.handlers.resource.CachingResourceManager;
import io.undertow.server.handlers.resource.PathResourceManager;
import io.undertow.servlet.Servlets;
import io.undertow.servlet.api.DeploymentInfo;
import io.undertow.servlet.api.DeploymentManager;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.Servlet;

import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

import javax.xml.parsers.DocumentBuilderFactory;

/**
 * Serves each WAR in BASE/webapps. Arguments: BASE PORT. Undertow has no WAR deployer, so this does
 * the least that one must: it unpacks, and reads web.xml. It scans no jar and runs no initializer.
 */
public final class UndertowLauncher {
    public static void main(String[] arguments) throws Exception {
        PathHandler contexts = Handlers.path();
        DirectBufferCache cache = new DirectBufferCache(1024, 10, 10 << 20);
        for (File war : new File(arguments[0], "webapps").listFiles()) {
            String name = war.getName().replace(".war", "");
            Path root = Path.of(arguments[0], "work", name);
            if (!Files.exists(root)) {
                unpack(war, root);
            }
            DeploymentInfo info = describe(root).setDeploymentName(name).setContextPath("/" + name);
            info.setResourceManager(
                    new CachingResourceManager(
                            100, 512 << 10, cache, new PathResourceManager(root), 5000));
            DeploymentManager manager = Servlets.defaultContainer().addDeployment(info);
            manager.deploy();
            contexts.addPrefixPath("/" + name, manager.start());
        }
        Undertow.builder()
                .addHttpListener(Integer.parseInt(arguments[1]), "127.0.0.1")
                .setServerOption(UndertowOptions.MAX_ENTITY_SIZE, -1L)
                .setHandler(contexts)
                .build()
                .start();
    }

    private static void unpack(File war, Path root) throws Exception {
        try (ZipFile zip = new ZipFile(war)) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path path = root.resolve(entry.getName());
                if (!entry.isDirectory()) {
                    Files.createDirectories(path.getParent());
                    Files.copy(zip.getInputStream(entry), path);
                }
            }
        }
    }

    private static DeploymentInfo describe(Path root) throws Exception {
        List<URL> urls = new ArrayList<>(List.of(root.resolve("WEB-INF/classes").toUri().toURL()));
        File[] jars = root.resolve("WEB-INF/lib").toFile().listFiles();
        for (File jar : jars == null ? new File[0] : jars) {
            urls.add(jar.toURI().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(new URL[0]));
        DeploymentInfo info = Servlets.deployment().setClassLoader(loader);
        Element webApp =
                DocumentBuilderFactory.newInstance()
                        .newDocumentBuilder()
                        .parse(root.resolve("WEB-INF/web.xml").toFile())
                        .getDocumentElement();
        for (Element servlet : all(webApp, "servlet")) {
            Class<?> type = loader.loadClass(text(servlet, "servlet-class"));
            info.addServlet(
                    Servlets.servlet(text(servlet, "servlet-name"), type.asSubclass(Servlet.class))
                            .setAsyncSupported(!all(servlet, "async-supported").isEmpty()));
        }
        for (Element mapping : all(webApp, "servlet-mapping")) {
            info.getServlets()
                    .get(text(mapping, "servlet-name"))
                    .addMapping(text(mapping, "url-pattern"));
        }
        for (Element filter : all(webApp, "filter")) {
            Class<?> type = loader.loadClass(text(filter, "filter-class"));
            info.addFilter(
                    Servlets.filter(text(filter, "filter-name"), type.asSubclass(Filter.class)));
        }
        for (Element mapping : all(webApp, "filter-mapping")) {
            info.addFilterUrlMapping(
                    text(mapping, "filter-name"),
                    text(mapping, "url-pattern"),
                    DispatcherType.REQUEST);
        }
        return info;
    }

    private static List<Element> all(Element parent, String tag) {
        NodeList nodes = parent.getElementsByTagName(tag);
        List<Element> elements = new ArrayList<>();
        for (int i = 0; i < nodes.getLength(); i++) {
            elements.add((Element) nodes.item(i));
        }
        return elements;
    }

    private static String text(Element parent, String tag) {
        return all(parent, tag).get(0).getTextContent();
    }
}
