package hostel.naming.java;

import hostel.core.Model;
import hostel.naming.Environment;

import java.util.Hashtable;

import javax.naming.Context;
import javax.naming.Name;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;
import javax.naming.spi.ObjectFactory;

/**
 * Gives the calling thread's app its names: as the default initial context, and for "java:" names
 * under any other. JNDI dictates the name of this class.
 */
public final class javaURLContextFactory implements InitialContextFactory, ObjectFactory {
    @Override
    public Context getInitialContext(Hashtable<?, ?> settings) {
        Model app = Model.current();
        // A thread of no app has no names, but may still want a context for an ldap: or rmi: URL.
        return (app == null ? new Environment(null) : app.environment()).open(settings);
    }

    @Override
    public Object getObjectInstance(Object url, Name name, Context parent, Hashtable<?, ?> settings)
            throws NamingException {
        Context names = getInitialContext(settings);
        return url instanceof String text ? names.lookup(text) : url == null ? names : null;
    }
}
