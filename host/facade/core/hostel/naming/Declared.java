package hostel.naming;

import hostel.core.Model;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Hashtable;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

import javax.naming.CompositeName;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.naming.spi.ObjectFactory;
import javax.sql.DataSource;

/** An entry of host/context/naming.h, whose object is made at the first look-up. */
final class Declared {
    private static final String DRIVER_PREFIX = "dataSource.";

    final String name;
    final String type;
    private final Model model;
    private final String[] entry;
    private Object object;
    private boolean closed;

    Declared(Model model, String[] entry) {
        this.model = model;
        this.entry = entry;
        name = entry[1];
        type = entry[2] != null ? entry[2] : String.class.getName();
    }

    synchronized Object get(Context parent) throws NamingException {
        if (closed) {
            throw new NamingException(name + " was closed when its app stopped");
        }
        if (object == null || "false".equals(attribute("singleton"))) {
            Thread thread = Thread.currentThread();
            ClassLoader before = thread.getContextClassLoader();
            thread.setContextClassLoader(model.loader);
            try {
                object =
                        switch (entry[0]) {
                            case "value" ->
                                    Values.parse(
                                            entry[3], model.loader.loadClass(type), model.loader);
                            case "pool" -> pool();
                            default -> fromFactory(parent);
                        };
            } catch (Exception | LinkageError | ServiceConfigurationError e) {
                Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
                throw (NamingException)
                        new ConfigurationException(name + " cannot be made as a " + type)
                                .initCause(cause);
            } finally {
                thread.setContextClassLoader(before);
            }
        }
        return object;
    }

    /** Ends a pool, or an object whose declaration names a closeMethod. */
    synchronized void close() throws Exception {
        closed = true;
        if (object == null || entry[0].equals("value")) {
            return;
        }
        String method = Objects.requireNonNullElse(attribute("closeMethod"), "close");
        if (method.equals("close") && object instanceof AutoCloseable closeable) {
            closeable.close();
        } else if (attribute("closeMethod") != null && !method.isEmpty()) {
            object.getClass().getMethod(method).invoke(object);
        }
    }

    private String attribute(String key) {
        return entry[0].equals("object") ? Model.pairs(entry, 3).get(key) : null;
    }

    private Object pool() throws ReflectiveOperationException, SQLException {
        Properties settings = new Properties();
        Properties ofDriver = new Properties();
        settings.put("poolName", model.text("name") + " " + name);
        settings.put("minimumIdle", "1");
        for (Map.Entry<String, String> setting : Model.pairs(entry, 3).entrySet()) {
            String key = setting.getKey();
            if (key.startsWith(DRIVER_PREFIX)) {
                ofDriver.put(key.substring(DRIVER_PREFIX.length()), setting.getValue());
            } else {
                settings.put(key, setting.getValue());
            }
        }
        ClassLoader hidden = Model.library(Model.POOL);
        Method fill =
                hidden.loadClass("com.zaxxer.hikari.util.PropertyElf")
                        .getMethod("setTargetFromProperties", Object.class, Properties.class);
        String url = (String) settings.remove("jdbcUrl");
        String className = (String) settings.remove("driverClassName");
        Object source =
                className == null
                        ? driverFor(url)
                        : model.loader.loadClass(className).getConstructor().newInstance();
        if (source instanceof Driver driver) {
            if (url == null || !driver.acceptsURL(url)) {
                throw new SQLException("its url is missing, or is not one for " + className);
            }
            source = new DriverSource(driver, url, ofDriver);
        } else {
            // The class-name of a <data-source> may be the vendor's own DataSource.
            if (url != null) {
                ofDriver.put("url", url);
            }
            fill.invoke(null, source, ofDriver);
        }
        // Made empty and then filled, a pool connects at first use, and again after a failure.
        Object pool =
                hidden.loadClass("com.zaxxer.hikari.HikariDataSource")
                        .getConstructor()
                        .newInstance();
        fill.invoke(null, pool, settings);
        pool.getClass().getMethod("setDataSource", DataSource.class).invoke(pool, source);
        return pool;
    }

    /** DriverManager would answer for this class's loader, which cannot see the app's drivers. */
    private Driver driverFor(String url) throws SQLException {
        for (Driver driver : ServiceLoader.load(Driver.class, model.loader)) {
            if (url != null && driver.acceptsURL(url)) {
                return driver;
            }
        }
        throw new SQLException(
                "no JDBC driver in WEB-INF/lib or the host's lib folder accepts its url");
    }

    private Object fromFactory(Context parent) throws Exception {
        String factory = attribute("factory");
        if (factory == null) {
            throw new IllegalArgumentException(
                    "it names no factory, and hostel itself makes only data sources");
        }
        Reference reference = new Reference(type, factory, null);
        for (Map.Entry<String, String> attribute : Model.pairs(entry, 3).entrySet()) {
            reference.add(new StringRefAddr(attribute.getKey(), attribute.getValue()));
        }
        ObjectFactory maker =
                (ObjectFactory)
                        Class.forName(factory, true, model.loader).getConstructor().newInstance();
        return maker.getObjectInstance(
                reference, new CompositeName(name), parent, new Hashtable<>());
    }
}
