import org.apache.felix.framework.FrameworkFactory;
import org.apache.felix.framework.Logger;
import org.osgi.framework.*;
import org.osgi.framework.hooks.resolver.*;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.*;

import java.io.IOException;
import java.lang.module.ModuleDescriptor.Exports;
import java.nio.file.*;
import java.util.*;
import java.util.jar.JarFile;
import java.util.stream.*;

/**
 * Judges hostel's claims about folders of bundles (felix_test.c).
 *
 * <p>Felix first resolves a folder its own way. Where the result differs and the folder leaves
 * choices open, it is offered only the wires that hostel chose. It must then accept them, resolve
 * nothing more, and load each class from the same bundle.
 */
public class Felix implements ResolverHook {
    private static final String JDK_PACKAGES =
            ModuleLayer.boot().modules().stream()
                    .flatMap(module -> module.getDescriptor().exports().stream())
                    .filter(export -> !export.isQualified() && !export.source().startsWith("java."))
                    .map(Exports::source)
                    .collect(Collectors.joining(","));

    private static final String REJECTED = "Felix rejects the wires";
    private static final String MORE = "Felix resolves more: ";
    private static final String ENDLESS = "Felix does not finish";

    /** On some graphs Felix 4.6 tries the same choices for ever. It logs each try. */
    private static class Watchdog extends Logger {
        private int tries;

        @Override
        @SuppressWarnings("rawtypes")
        protected void doLog(
                Bundle bundle,
                ServiceReference service,
                int level,
                String message,
                Throwable cause) {
            if (message.startsWith("Candidate permutation failed") && ++tries == 1000) {
                throw new IllegalStateException(ENDLESS);
            }
        }
    }

    private final Path folder;
    private final boolean isSimple;
    private final Map<String, String> states = new LinkedHashMap<>();
    private final Map<String, String> hosts = new HashMap<>();
    private final Map<String, String> wires = new HashMap<>();
    private final List<String[]> classes = new ArrayList<>();

    /** An unresolved bundle that Felix may try to resolve, in any way. */
    private String challenger;

    private Felix(Path folder) throws IOException {
        this.folder = folder;
        List<String> lines = Files.readAllLines(folder.resolve("claims"));
        isSimple = lines.remove(0).equals("simple");
        for (String line : lines) {
            String[] words = line.split(" ", line.startsWith("bundle") ? 3 : 4);
            switch (words[0]) {
                case "bundle" -> states.put(words[1], words[2]);
                case "host" -> hosts.put(words[1], words[2]);
                case "wire" -> wires.put(words[1] + " " + words[2], words[3]);
                default -> classes.add(words);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, Integer> tally = new TreeMap<>();
        try (Stream<Path> folders = Files.list(Path.of(arguments[0]))) {
            for (Path folder : folders.sorted().toList()) {
                tally.merge(new Felix(folder).verdict(), 1, Integer::sum);
            }
        }
        System.out.println("Felix: " + tally);
        System.exit(tally.isEmpty() || tally.containsKey("disagrees") ? 1 : 0);
    }

    private String verdict() throws Exception {
        String difference = firstDifference(false);
        if (difference == null) {
            return "same";
        }
        if (!isSimple && (difference = firstDifference(true)) == null) {
            return "same but for an open choice";
        }
        // In a cycle, or after a failed try, Felix 4.6 may skip checks that it otherwise makes.
        if (difference.startsWith(MORE) && REJECTED.equals(firstDifference(true))) {
            return "Felix resolves more, by wires that it rejects itself";
        }
        if (ENDLESS.equals(difference)) {
            return ENDLESS;
        }
        System.out.println(folder.getFileName() + ": " + difference);
        for (String file : states.keySet()) {
            try (JarFile jar = new JarFile(folder.resolve(file).toFile())) {
                System.out.println(
                        "  "
                                + file
                                + (isResolved(file) ? " " : " (unresolved) ")
                                + jar.getManifest().getMainAttributes().entrySet());
            }
        }
        System.out.println("  wires: " + new TreeMap<>(wires));
        return "disagrees";
    }

    private boolean isResolved(String file) {
        return "resolved".equals(states.get(file));
    }

    private boolean mayResolve(String file) {
        return isResolved(file) || file.equals(challenger);
    }

    /** Takes Felix's wires for a bundle that hostel left unresolved, to put them to Felix again. */
    private void adopt(String file, Bundle bundle) {
        states.put(file, "resolved");
        for (BundleWire wire : bundle.adapt(BundleWiring.class).getRequiredWires(null)) {
            Object name =
                    wire.getCapability().getAttributes().get(wire.getCapability().getNamespace());
            wires.put(file + " " + name, fileOf(wire.getProvider()));
        }
    }

    private Framework start() throws BundleException {
        Map<String, Object> settings = new HashMap<>();
        settings.put(Constants.FRAMEWORK_STORAGE, folder.resolve("felix").toString());
        settings.put(
                Constants.FRAMEWORK_STORAGE_CLEAN, Constants.FRAMEWORK_STORAGE_CLEAN_ONFIRSTINIT);
        settings.put(
                Constants.FRAMEWORK_SYSTEMPACKAGES,
                folder.endsWith("real") ? JDK_PACKAGES : "org.osgi.framework");
        settings.put(
                Constants.FRAMEWORK_SYSTEMCAPABILITIES,
                "osgi.ee;osgi.ee=UNKNOWN," // as Debian builds Jackson
                        + "osgi.ee;osgi.ee=JavaSE;version:List<Version>=\"1.5,1.6,1.7,1.8,9,11,17\"");
        settings.put("felix.bootdelegation.implicit", "false");
        settings.put("felix.service.urlhandlers", "false");
        settings.put("felix.log.level", "4");
        settings.put("felix.log.logger", new Watchdog());
        Framework framework = new FrameworkFactory().newFramework(settings);
        framework.init();
        return framework;
    }

    private String firstDifference(boolean pinned) throws Exception {
        Framework framework = start();
        try {
            BundleContext context = framework.getBundleContext();
            Map<String, Bundle> bundles = new LinkedHashMap<>();
            for (String file : states.keySet()) {
                bundles.put(file, context.installBundle("reference:file:" + folder.resolve(file)));
            }
            FrameworkWiring resolver = framework.adapt(FrameworkWiring.class);
            if (pinned) {
                challenger = null;
                ServiceRegistration<?> pin =
                        context.registerService(ResolverHookFactory.class, triggers -> this, null);
                resolver.resolveBundles(
                        bundles.keySet().stream()
                                .filter(this::isResolved)
                                .map(bundles::get)
                                .toList());
                if (bundles.keySet().stream()
                        .anyMatch(
                                file ->
                                        isResolved(file)
                                                && bundles.get(file).getState()
                                                        != Bundle.RESOLVED)) {
                    return REJECTED;
                }

                for (String file : states.keySet()) {
                    challenger = file;
                    if (resolver.resolveBundles(List.of(bundles.get(file))) && !isResolved(file)) {
                        adopt(file, bundles.get(file));
                        return MORE + file;
                    }
                }
                pin.unregister();
            } else {
                resolver.resolveBundles(null);
            }
            return compare(bundles);
        } catch (IllegalStateException stopped) {
            return stopped.getMessage();
        } finally {
            framework.stop();
            framework.waitForStop(60_000);
        }
    }

    private String compare(Map<String, Bundle> bundles) {
        List<String> more =
                states.keySet().stream()
                        .filter(
                                file ->
                                        !isResolved(file)
                                                && bundles.get(file).getState() == Bundle.RESOLVED)
                        .toList();
        if (isSimple && !more.isEmpty()) {
            more.forEach(file -> adopt(file, bundles.get(file)));
            return MORE + more;
        }
        for (String file : states.keySet()) {
            if (isResolved(file) != (bundles.get(file).getState() == Bundle.RESOLVED)) {
                return "Felix decides otherwise on "
                        + file
                        + ", where hostel says: "
                        + states.get(file);
            }
        }
        for (String[] claim : classes) {
            String definer = definer(bundles.get(claim[1]), claim[2].replace('/', '.'));
            if (!definer.equals(claim[3])) {
                return "Felix says " + definer + " to: " + String.join(" ", claim);
            }
        }
        return null;
    }

    private static String definer(Bundle bundle, String name) {
        try {
            return bundle.loadClass(name).getClassLoader() instanceof BundleReference owner
                    ? fileOf(owner)
                    : "system";
        } catch (ClassNotFoundException absent) {
            return "none";
        }
    }

    private static String fileOf(BundleReference owner) {
        return Path.of(owner.getBundle().getLocation()).getFileName().toString();
    }

    @Override
    public void filterMatches(
            BundleRequirement requirement, Collection<BundleCapability> candidates) {
        String namespace = requirement.getNamespace();
        String file = fileOf(requirement.getRevision());
        if (namespace.equals(BundleRevision.HOST_NAMESPACE) && !mayResolve(file)) {
            candidates.clear();
        }
        if (namespace.equals(BundleRevision.HOST_NAMESPACE) || challenger != null) {
            return;
        }
        candidates.removeIf(
                candidate -> {
                    String self = hosts.getOrDefault(file, file);
                    String wanted =
                            wires.getOrDefault(
                                    file + " " + candidate.getAttributes().get(namespace), self);
                    String offered = fileOf(candidate.getRevision());
                    return !hosts.getOrDefault(offered, offered).equals(wanted);
                });
    }

    @Override
    public void filterResolvable(Collection<BundleRevision> candidates) {
        candidates.removeIf(revision -> !mayResolve(fileOf(revision)));
    }

    @Override
    public void filterSingletonCollisions(
            BundleCapability singleton, Collection<BundleCapability> rivals) {}

    @Override
    public void end() {}
}
