package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterRegistration;

import java.util.Collection;
import java.util.EnumSet;

/** A filter's registration. */
public final class FilterEntry extends Entry implements FilterRegistration.Dynamic {
    private FilterEntry(Component component) {
        super(component);
    }

    static FilterEntry of(Component component) {
        return component == null ? null : new FilterEntry(component);
    }

    private void map(
            EnumSet<DispatcherType> types, boolean matchAfter, boolean byName, String[] targets) {
        int bits = 0;
        for (DispatcherType type : types == null ? EnumSet.of(DispatcherType.REQUEST) : types) {
            bits |= 1 << type.ordinal();
        }
        Model.mapFilter(model.id, index, bits, matchAfter, byName, checkTargets(targets));
    }

    @Override
    public void addMappingForServletNames(
            EnumSet<DispatcherType> types, boolean matchAfter, String... names) {
        map(types, matchAfter, true, names);
    }

    @Override
    public void addMappingForUrlPatterns(
            EnumSet<DispatcherType> types, boolean matchAfter, String... patterns) {
        map(types, matchAfter, false, patterns);
    }

    @Override
    public Collection<String> getServletNameMappings() {
        return list("servlets");
    }

    @Override
    public Collection<String> getUrlPatternMappings() {
        return list("patterns");
    }
}
