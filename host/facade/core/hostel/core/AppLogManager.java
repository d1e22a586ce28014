package hostel.core;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.logging.ConsoleHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives each app its own tree of java.util.logging loggers, whose root writes to the app's log. So
 * one app's levels and handlers, such as a bridge to SLF4J, never touch another's. The JDK makes
 * this manager when logging is first used.
 */
public final class AppLogManager extends LogManager {
    private static final String OWN_FILE = "logging.properties";
    private static final String UTF8_MARK = "^\u00ef\u00bb\u00bf";

    public AppLogManager() {}

    /** The loggers of the app that this thread works for, or null. */
    private static Tree tree() {
        WebAppClassLoader app = WebAppClassLoader.current();
        if (app == null) {
            return null;
        }
        if (app.loggers == null) {
            Tree fresh = new Tree();
            // Other threads wait for the settings; the handlers that they name come back here.
            synchronized (fresh) {
                synchronized (Tree.class) {
                    app.loggers = app.loggers == null ? fresh : app.loggers;
                }
                if (app.loggers == fresh) {
                    fresh.readOwnFile(app);
                }
            }
        }
        return (Tree) app.loggers;
    }

    @Override
    public boolean addLogger(Logger logger) {
        // The JDK adds its root and global loggers on whichever thread comes first.
        String name = logger.getName();
        if (name.isEmpty() || name.equals(Logger.GLOBAL_LOGGER_NAME)) {
            boolean added = super.addLogger(logger);
            if (added && name.isEmpty()) {
                logger.addHandler(new HostHandler());
            }
            return added;
        }
        Tree tree = tree();
        return tree == null ? super.addLogger(logger) : tree.add(logger);
    }

    @Override
    public Logger getLogger(String name) {
        Tree tree = name.equals(Logger.GLOBAL_LOGGER_NAME) ? null : tree();
        return tree == null ? super.getLogger(name) : tree.get(name);
    }

    @Override
    public Enumeration<String> getLoggerNames() {
        Tree tree = tree();
        return tree == null ? super.getLoggerNames() : tree.names();
    }

    @Override
    public String getProperty(String name) {
        WebAppClassLoader app = WebAppClassLoader.current();
        return app != null && app.loggers instanceof Tree tree
                ? tree.settings.getProperty(name)
                : super.getProperty(name);
    }

    /** The JDK's own file only adds a console handler, whose place HostHandler takes. */
    @Override
    public void readConfiguration() {}

    @Override
    public void readConfiguration(InputStream in) throws IOException {
        Tree tree = tree();
        if (tree == null) {
            super.readConfiguration(in);
        } else {
            tree.configure(in);
        }
    }

    @Override
    public void reset() {
        Tree tree = tree();
        if (tree == null) {
            super.reset();
        } else {
            tree.reset();
        }
    }

    private static final class Tree implements AutoCloseable {
        final Properties settings = new Properties();
        private final TreeMap<String, Logger> loggers = new TreeMap<>();
        private final Logger root = new Logger("", null) {};

        Tree() {
            root.setLevel(Level.INFO);
            root.addHandler(new HostHandler());
            loggers.put("", root);
        }

        synchronized Logger get(String name) {
            return loggers.get(name);
        }

        synchronized Enumeration<String> names() {
            return Collections.enumeration(new ArrayList<>(loggers.keySet()));
        }

        synchronized boolean add(Logger logger) {
            String name = logger.getName();
            if (loggers.putIfAbsent(name, logger) != null) {
                return false;
            }
            adopt(name, logger);
            for (Map.Entry<String, Logger> below :
                    loggers.subMap(name + ".", name + "/").entrySet()) {
                adopt(below.getKey(), below.getValue());
            }
            apply(logger);
            return true;
        }

        private void adopt(String name, Logger logger) {
            do {
                name = name.substring(0, Math.max(0, name.lastIndexOf('.')));
            } while (!loggers.containsKey(name));
            logger.setParent(loggers.get(name));
        }

        /** As in Tomcat, it counts only if the app itself has it. */
        void readOwnFile(WebAppClassLoader app) {
            if (app.isStopped() || app.findResource(OWN_FILE) == null) {
                return;
            }
            try (InputStream in = app.getResourceAsStream(OWN_FILE)) {
                configure(in);
            } catch (IOException | RuntimeException failure) {
                warn("cannot read " + OWN_FILE, failure);
            }
            if (root.getHandlers().length == 0) {
                root.addHandler(new HostHandler());
            }
        }

        synchronized void configure(InputStream in) throws IOException {
            reset();
            String text = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            settings.load(new StringReader(text.replaceFirst(UTF8_MARK, "")));
            settings.replaceAll((key, value) -> expand((String) value));
            for (Logger logger : new ArrayList<>(loggers.values())) {
                apply(logger);
            }
            // A level also covers the loggers below a name that has no logger yet.
            for (String key : settings.stringPropertyNames()) {
                if (key.endsWith(".level") || key.endsWith(".handlers")) {
                    Logger.getLogger(key.substring(0, key.lastIndexOf('.')));
                }
            }
        }

        private void apply(Logger logger) {
            String name = logger.getName();
            String level = settings.getProperty(name + ".level");
            String handlers =
                    settings.getProperty(
                            name + ".handlers",
                            logger == root ? settings.getProperty("handlers", "") : "");
            String inherits = settings.getProperty(name + ".useParentHandlers");
            try {
                if (level != null) {
                    logger.setLevel(Level.parse(level.strip()));
                }
                if (inherits != null) {
                    logger.setUseParentHandlers(Boolean.parseBoolean(inherits.strip()));
                }
                for (String handler : handlers.split("[,\\s]+")) {
                    if (!handler.isEmpty()) {
                        addHandler(logger, handler);
                    }
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError failure) {
                warn("cannot set up logger '" + name + "'", failure);
            }
        }

        /** The console and Tomcat's files all stand for the app's log, which gets a record once. */
        private void addHandler(Logger logger, String name) throws ReflectiveOperationException {
            String type = name.replaceFirst("^\\d[^.]*\\.", ""); // Tomcat's "1catalina."
            if (!type.equals(ConsoleHandler.class.getName())
                    && !type.startsWith("org.apache.juli.")) {
                ClassLoader loader = Thread.currentThread().getContextClassLoader();
                logger.addHandler((Handler) loader.loadClass(type).getConstructor().newInstance());
                return;
            }
            String usual = type.startsWith("java.") ? "INFO" : "ALL";
            Handler added = new HostHandler();
            added.setLevel(Level.parse(settings.getProperty(name + ".level", usual).strip()));
            for (Handler other : logger.getHandlers()) {
                if (other instanceof HostHandler) {
                    if (other.getLevel().intValue() <= added.getLevel().intValue()) {
                        return;
                    }
                    logger.removeHandler(other);
                }
            }
            logger.addHandler(added);
        }

        /** Fills in each ${name} that is a system property. */
        private static String expand(String value) {
            return Pattern.compile("\\$\\{([^}]+)}")
                    .matcher(value)
                    .replaceAll(
                            use ->
                                    Matcher.quoteReplacement(
                                            System.getProperty(use.group(1), use.group())));
        }

        private static void warn(String text, Throwable failure) {
            Log.write(Log.WARNING, WebAppClassLoader.currentApp(), text + ": " + failure);
        }

        synchronized void reset() {
            settings.clear();
            for (Logger logger : new ArrayList<>(loggers.values())) {
                for (Handler handler : logger.getHandlers()) {
                    logger.removeHandler(handler);
                    handler.close();
                }
                logger.setFilter(null);
                logger.setLevel(logger == root ? Level.INFO : null);
            }
        }

        /**
         * A shared class may keep a logger that it made for this app, so that must go on working.
         */
        @Override
        public void close() {
            reset();
            root.addHandler(new HostHandler());
        }
    }

    /** A ConsoleHandler, since frameworks that install their own output remove one of those. */
    private static final class HostHandler extends ConsoleHandler {
        HostHandler() {
            setLevel(Level.ALL);
        }

        @Override
        public void publish(LogRecord record) {
            if (record == null || !isLoggable(record)) {
                return;
            }
            int value = record.getLevel().intValue();
            int level =
                    value >= Level.SEVERE.intValue()
                            ? Log.ERROR
                            : value >= Level.WARNING.intValue() ? Log.WARNING : Log.INFO;
            String text = record.getLoggerName() + ": " + getFormatter().formatMessage(record);
            Log.write(level, WebAppClassLoader.currentApp(), text, record.getThrown());
        }
    }
}
