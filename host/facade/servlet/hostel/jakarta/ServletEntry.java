package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.HttpConstraintElement;
import jakarta.servlet.HttpMethodConstraintElement;
import jakarta.servlet.MultipartConfigElement;
import jakarta.servlet.ServletRegistration;
import jakarta.servlet.ServletSecurityElement;
import jakarta.servlet.annotation.ServletSecurity.EmptyRoleSemantic;
import jakarta.servlet.annotation.ServletSecurity.TransportGuarantee;

import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** A servlet's registration. */
public final class ServletEntry extends Entry implements ServletRegistration.Dynamic {
    private ServletEntry(Component component) {
        super(component);
    }

    static ServletEntry of(Component component) {
        return component == null ? null : new ServletEntry(component);
    }

    private static <T> T checkGiven(T argument) {
        if (argument == null) {
            throw new IllegalArgumentException("the argument is null");
        }
        return argument;
    }

    @Override
    public Set<String> addMapping(String... patterns) {
        // Frameworks pass the empty list of a servlet that is only dispatched to by name.
        String[] given =
                patterns == null || patterns.length == 0 ? new String[0] : checkTargets(patterns);
        return new HashSet<>(Arrays.asList(Model.mapServlet(model.id, index, given)));
    }

    @Override
    public Collection<String> getMappings() {
        return list("patterns");
    }

    @Override
    public String getRunAsRole() {
        return model.text("servlet run as", index);
    }

    @Override
    public void setRunAsRole(String role) {
        set("run as", checkGiven(role));
    }

    @Override
    public void setLoadOnStartup(int order) {
        set("startup", order);
    }

    @Override
    public void setMultipartConfig(MultipartConfigElement config) {
        Model.setMultipart(
                model.id,
                index,
                checkGiven(config).getLocation(),
                config.getMaxFileSize(),
                config.getMaxRequestSize(),
                config.getFileSizeThreshold());
    }

    @Override
    public Set<String> setServletSecurity(ServletSecurityElement security) {
        addRule(checkGiven(security), true, security.getMethodNames().toArray(new String[0]));
        for (HttpMethodConstraintElement method : security.getHttpMethodConstraints()) {
            addRule(method, false, method.getMethodName());
        }
        return list("constrained patterns");
    }

    /** The rule for all other methods comes first. */
    private void addRule(HttpConstraintElement rule, boolean forOthers, String... methods) {
        String[] roles = rule.getRolesAllowed();
        boolean open = roles.length == 0 && rule.getEmptyRoleSemantic() == EmptyRoleSemantic.PERMIT;
        Model.addRule(
                model.id,
                index,
                forOthers,
                methods,
                forOthers,
                open ? null : roles,
                rule.getTransportGuarantee() == TransportGuarantee.CONFIDENTIAL);
    }
}
