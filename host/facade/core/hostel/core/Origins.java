package hostel.core;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.Permissions;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** What a loader's jars and folders give their classes: a domain, a package and signers. */
final class Origins {
    /** A class file, and the domain that it is to be defined in. */
    record Code(byte[] bytes, ProtectionDomain domain) {}

    private final WebAppClassLoader loader;
    private final long peer;
    private final ProtectionDomain[] domains;
    private final Map<String, JarFile> signedJars = new ConcurrentHashMap<>();

    /** For each package, a domain whose classes have passed the checks of seal and signers. */
    final Map<String, ProtectionDomain> admitted = new ConcurrentHashMap<>();

    Origins(WebAppClassLoader loader, long peer, int sources) {
        this.loader = loader;
        this.peer = peer;
        domains = new ProtectionDomain[sources];
    }

    int count() {
        return domains.length;
    }

    synchronized ProtectionDomain domain(int position) {
        if (domains[position] == null) {
            domains[position] = newDomain(toUrl(Lookup.sourceUrl(peer, position)), null);
        }
        return domains[position];
    }

    URL location(int position) {
        return domain(position).getCodeSource().getLocation();
    }

    private ProtectionDomain newDomain(URL location, CodeSigner[] signers) {
        return new ProtectionDomain(
                new CodeSource(location, signers), new Permissions(), loader, null);
    }

    static URL toUrl(String text) {
        try {
            return new URL(text);
        } catch (MalformedURLException impossible) {
            throw new IllegalStateException(text, impossible);
        }
    }

    Code read(String className, long entry, int position) throws IOException {
        String signedJar = Lookup.signedJar(peer, position);
        if (signedJar == null) {
            return new Code(Lookup.read(entry), domain(position));
        }
        JarFile jar = openSigned(signedJar);
        JarEntry stored = jar.getJarEntry(className.replace('.', '/') + ".class");
        if (stored == null) {
            throw new IOException(signedJar + " was changed while it was in use");
        }
        try (InputStream in = jar.getInputStream(stored)) {
            byte[] bytes = in.readAllBytes(); // checks the digest; only then are the signers known
            return new Code(bytes, newDomain(location(position), stored.getCodeSigners()));
        }
    }

    private JarFile openSigned(String path) throws IOException {
        synchronized (signedJars) {
            if (!signedJars.containsKey(path)) {
                File file = new File(path);
                signedJars.put(path, new JarFile(file, true, JarFile.OPEN_READ, Runtime.version()));
            }
            return signedJars.get(path);
        }
    }

    /** Defines the package of an entry from its manifest, or checks it against the seal. */
    void enterPackage(String name, long entry, int position) {
        URL location = location(position);
        String[] headers = Lookup.packageHeaders(entry);
        URL sealBase = headers[6] == null ? null : location;
        Package known = loader.packageFor(name, headers, sealBase);
        if (known.isSealed() ? !known.isSealed(location) : sealBase != null) {
            throw new SecurityException(
                    "sealing violation: package "
                            + name
                            + " is sealed, but has classes in "
                            + location
                            + " and elsewhere");
        }
    }

    void close() throws IOException {
        for (JarFile jar : signedJars.values()) {
            jar.close();
        }
    }
}
