package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.SessionCookieConfig;
import jakarta.servlet.http.Cookie;

import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The session cookie's settings in the model. */
@SuppressWarnings("removal")
public final class SessionCookie implements SessionCookieConfig {
    private final Model model;

    SessionCookie(Model model) {
        this.model = model;
    }

    @Override
    public void setName(String name) {
        model.set("cookie name", 0, name);
    }

    @Override
    public String getName() {
        return model.text("cookie name");
    }

    @Override
    public void setDomain(String domain) {
        model.set("cookie domain", 0, domain);
    }

    @Override
    public String getDomain() {
        return model.text("cookie domain");
    }

    @Override
    public void setPath(String path) {
        model.set("cookie path", 0, path);
    }

    @Override
    public String getPath() {
        return model.text("cookie path");
    }

    @Override
    public void setComment(String comment) {
        model.set("cookie comment", 0, comment);
    }

    @Override
    public String getComment() {
        return model.text("cookie comment");
    }

    @Override
    public void setHttpOnly(boolean httpOnly) {
        model.set("cookie httponly", 0, httpOnly);
    }

    @Override
    public boolean isHttpOnly() {
        return model.flag("cookie httponly");
    }

    @Override
    public void setSecure(boolean secure) {
        model.set("cookie secure", 0, secure);
    }

    @Override
    public boolean isSecure() {
        return model.flag("cookie secure");
    }

    @Override
    public void setMaxAge(int seconds) {
        model.set("cookie max-age", 0, seconds);
    }

    @Override
    public int getMaxAge() {
        return model.number("cookie max-age", 0);
    }

    // jakarta-begin
    @Override
    public void setAttribute(String name, String value) {
        new Cookie("check", "").setAttribute(name, value); // refuses a bad name or age
        switch (name.toLowerCase(Locale.ROOT)) {
            case "domain" -> setDomain(value);
            case "path" -> setPath(value);
            case "httponly" -> setHttpOnly(isOn(value));
            case "secure" -> setSecure(isOn(value));
            case "max-age" -> setMaxAge(value == null ? -1 : Integer.parseInt(value));
            default -> {
                String spelt = attributes().floorKey(name);
                Model.put(
                        model.id,
                        "cookie attributes",
                        0,
                        name.equalsIgnoreCase(spelt) ? spelt : name,
                        value,
                        true);
            }
        }
    }

    private static boolean isOn(String flag) {
        return "".equals(flag) || Boolean.parseBoolean(flag);
    }

    @Override
    public String getAttribute(String name) {
        return attributes().get(name);
    }

    @Override
    public Map<String, String> getAttributes() {
        return Collections.unmodifiableMap(attributes());
    }

    private TreeMap<String, String> attributes() {
        TreeMap<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(model.params("cookie attributes", 0));
        all.put("Domain", getDomain());
        all.put("Path", getPath());
        all.put("HttpOnly", isHttpOnly() ? "true" : null);
        all.put("Secure", isSecure() ? "true" : null);
        all.put("Max-Age", getMaxAge() < 0 ? null : Integer.toString(getMaxAge()));
        all.values().removeAll(Collections.singleton(null));
        return all;
    }
    // jakarta-end
}
