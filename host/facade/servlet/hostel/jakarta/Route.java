package hostel.jakarta;

import hostel.core.Call;

import jakarta.servlet.http.HttpServletMapping;
import jakarta.servlet.http.MappingMatch;

import java.nio.charset.StandardCharsets;

/** Where a request or a dispatch leads (host/servlet/route.h). */
final class Route implements HttpServletMapping {
    final int servletLink;
    final String contextPath, servletPath, pathInfo, uri, query;
    private final int match;
    private final String pattern, matchValue, servletName;

    Route(byte[] packed) {
        String[] texts = Call.unpack(packed, StandardCharsets.UTF_8);
        servletLink = Integer.parseInt(texts[0]);
        match = Integer.parseInt(texts[1]);
        pattern = texts[2];
        matchValue = texts[3];
        servletName = texts[4];
        contextPath = texts[5];
        servletPath = texts[6];
        pathInfo = texts[7];
        uri = texts[8];
        query = texts[9];
    }

    static String join(Object servletPath, Object pathInfo) {
        return pathInfo == null ? (String) servletPath : (String) servletPath + pathInfo;
    }

    @Override
    public String getMatchValue() {
        return matchValue;
    }

    @Override
    public String getPattern() {
        return pattern;
    }

    @Override
    public String getServletName() {
        return servletName;
    }

    @Override
    public MappingMatch getMappingMatch() {
        return MappingMatch.values()[match];
    }
}
