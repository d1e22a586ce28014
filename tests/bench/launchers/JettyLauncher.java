import org.eclipse.jetty.ee11.webapp.WebAppContext;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ContextHandlerCollection;

import java.io.File;

/** Serves each WAR in BASE/webapps. Arguments: BASE PORT. */
public final class JettyLauncher {
    public static void main(String[] arguments) throws Exception {
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        connector.setPort(Integer.parseInt(arguments[1]));
        connector.setAcceptQueueSize(1024);
        server.addConnector(connector);
        ContextHandlerCollection contexts = new ContextHandlerCollection();
        for (File war : new File(arguments[0], "webapps").listFiles()) {
            String name = war.getName().replace(".war", "");
            WebAppContext app = new WebAppContext(war.getPath(), "/" + name);
            File work = new File(arguments[0], "work/" + name);
            work.mkdirs();
            app.setTempDirectory(work);
            app.setTempDirectoryPersistent(true);
            contexts.addHandler(app);
        }
        server.setHandler(contexts);
        server.start();
        server.join();
    }
}
