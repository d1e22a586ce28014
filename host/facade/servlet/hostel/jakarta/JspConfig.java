package hostel.jakarta;

import hostel.core.Model;

import jakarta.servlet.descriptor.JspConfigDescriptor;
import jakarta.servlet.descriptor.JspPropertyGroupDescriptor;
import jakarta.servlet.descriptor.TaglibDescriptor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The jsp-config of an app's descriptors. The records' components are the API's getters. */
record JspConfig(
        Collection<TaglibDescriptor> getTaglibs,
        Collection<JspPropertyGroupDescriptor> getJspPropertyGroups)
        implements JspConfigDescriptor {
    /** Null if there is none. */
    static JspConfigDescriptor of(Model model) {
        List<TaglibDescriptor> taglibs = new ArrayList<>();
        for (Map.Entry<String, String> taglib : model.params("taglibs", 0).entrySet()) {
            taglibs.add(new Taglib(taglib.getKey(), taglib.getValue()));
        }
        List<JspPropertyGroupDescriptor> groups = new ArrayList<>();
        for (int i = 0; i < model.number("jsp groups", 0); i++) {
            groups.add(
                    new Group(
                            List.of(model.list("jsp patterns", i)),
                            List.of(model.list("jsp preludes", i)),
                            List.of(model.list("jsp codas", i)),
                            model.params("jsp settings", i)));
        }
        return taglibs.isEmpty() && groups.isEmpty() ? null : new JspConfig(taglibs, groups);
    }

    private record Taglib(String getTaglibURI, String getTaglibLocation)
            implements TaglibDescriptor {}

    private record Group(
            Collection<String> getUrlPatterns,
            Collection<String> getIncludePreludes,
            Collection<String> getIncludeCodas,
            Map<String, String> settings)
            implements JspPropertyGroupDescriptor {
        @Override
        public String getElIgnored() {
            return settings.get("el-ignored");
        }

        @Override // jakarta-only
        public String getErrorOnELNotFound() {
            return settings.get("error-on-el-not-found");
        }

        @Override
        public String getPageEncoding() {
            return settings.get("page-encoding");
        }

        @Override
        public String getScriptingInvalid() {
            return settings.get("scripting-invalid");
        }

        @Override
        public String getIsXml() {
            return settings.get("is-xml");
        }

        @Override
        public String getDeferredSyntaxAllowedAsLiteral() {
            return settings.get("deferred-syntax-allowed-as-literal");
        }

        @Override
        public String getTrimDirectiveWhitespaces() {
            return settings.get("trim-directive-whitespaces");
        }

        @Override
        public String getDefaultContentType() {
            return settings.get("default-content-type");
        }

        @Override
        public String getBuffer() {
            return settings.get("buffer");
        }

        @Override
        public String getErrorOnUndeclaredNamespace() {
            return settings.get("error-on-undeclared-namespace");
        }
    }
}
