package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.http.Cookie;

import java.nio.charset.StandardCharsets;
import java.util.*;

/** Between Cookie objects and the texts that host/http/cookie.h parses and formats. */
final class Cookies {
    private Cookies() {}

    /** Null if there are none. */
    static Cookie[] read(Call call) {
        String[] pairs = Call.unpack(call.list(Call.COOKIES), StandardCharsets.UTF_8);
        List<Cookie> cookies = new ArrayList<>();
        for (int i = 0; i < pairs.length; i += 2) {
            try {
                cookies.add(new Cookie(pairs[i], pairs[i + 1]));
            } catch (IllegalArgumentException reservedName) {
                continue;
            }
        }
        return cookies.isEmpty() ? null : cookies.toArray(new Cookie[0]);
    }

    static String format(Cookie cookie) {
        Map<String, String> attributes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        attributes.putAll(cookie.getAttributes()); // jakarta-only
        // Servlet 6.0 spells a flag "true" or "false", and 6.1 "" or not at all.
        String partitioned = attributes.get("Partitioned");
        attributes.put(
                "Partitioned",
                partitioned == null || partitioned.equalsIgnoreCase("false") ? null : "");
        attributes.put("Secure", cookie.getSecure() ? "" : null);
        attributes.put("HttpOnly", cookie.isHttpOnly() ? "" : null);
        attributes.put(
                "Max-Age", cookie.getMaxAge() < 0 ? null : Integer.toString(cookie.getMaxAge()));
        attributes.put("Domain", "".equals(cookie.getDomain()) ? null : cookie.getDomain());
        attributes.put("Path", "".equals(cookie.getPath()) ? null : cookie.getPath());
        attributes.remove("Comment");

        List<String> pairs = new ArrayList<>();
        Collections.addAll(
                pairs, cookie.getName(), cookie.getValue() == null ? "" : cookie.getValue());
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            if (attribute.getValue() != null) {
                Collections.addAll(pairs, attribute.getKey(), attribute.getValue());
            }
        }
        return Call.formatCookie(pairs.toArray(new String[0]));
    }
}
