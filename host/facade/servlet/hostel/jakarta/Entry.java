package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.Registration;

import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What the registrations of servlets and of filters share. */
public abstract class Entry implements Registration.Dynamic {
    final Model model;
    final int index;
    private final Component component;

    Entry(Component component) {
        this.component = component;
        model = component.context.model;
        index = component.index;
    }

    final Set<String> list(String field) {
        return new LinkedHashSet<>(Arrays.asList(model.list(component.field(field), index)));
    }

    final void set(String field, Object value) {
        model.set(component.field(field), index, value);
    }

    static String[] checkTargets(String[] targets) {
        if (targets == null || targets.length == 0 || Arrays.asList(targets).contains(null)) {
            throw new IllegalArgumentException(
                    "a mapping needs at least one target, and none may be null");
        }
        return targets;
    }

    private static void checkParameter(String name, String value) {
        if (name == null || value == null) {
            throw new IllegalArgumentException(
                    "init parameter " + name + " has the value " + value);
        }
    }

    @Override
    public String getName() {
        return component.name;
    }

    @Override
    public String getClassName() {
        return model.text(component.field("class"), index);
    }

    @Override
    public boolean setInitParameter(String name, String value) {
        checkParameter(name, value);
        return Model.put(model.id, component.field("params"), index, name, value, false);
    }

    @Override
    public Set<String> setInitParameters(Map<String, String> parameters) {
        for (Map.Entry<String, String> parameter : parameters.entrySet()) {
            checkParameter(parameter.getKey(), parameter.getValue());
        }
        Set<String> taken = new HashSet<>(parameters.keySet());
        taken.retainAll(getInitParameters().keySet());
        if (taken.isEmpty()) {
            for (Map.Entry<String, String> parameter : parameters.entrySet()) {
                setInitParameter(parameter.getKey(), parameter.getValue());
            }
        }
        return taken;
    }

    @Override
    public String getInitParameter(String name) {
        return getInitParameters().get(name);
    }

    @Override
    public Map<String, String> getInitParameters() {
        return model.params(component.field("params"), index);
    }

    @Override
    public void setAsyncSupported(boolean supported) {
        set("async", supported);
    }
}
