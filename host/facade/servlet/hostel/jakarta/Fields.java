package hostel.jakarta;

import hostel.core.Call;

import java.nio.charset.StandardCharsets;
import java.util.*;

/** Header fields in the order sent, found by name in any letter case. */
final class Fields {
    private final Map<String, List<String>> byLowerCase = new HashMap<>();
    private final List<String> names = new ArrayList<>();

    Fields(byte[] packed) {
        this(Call.unpack(packed, StandardCharsets.ISO_8859_1), 0);
    }

    Fields(String[] pairs, int start) {
        for (int i = start; i < pairs.length; i += 2) {
            add(pairs[i], pairs[i + 1]);
        }
    }

    void add(String name, String value) {
        String key = name.toLowerCase(Locale.ROOT);
        List<String> values = byLowerCase.get(key);
        if (values == null) {
            byLowerCase.put(key, values = new ArrayList<>(1));
            names.add(name);
        }
        values.add(value);
    }

    List<String> names() {
        return new ArrayList<>(names);
    }

    List<String> values(String name) {
        List<String> values = name == null ? null : byLowerCase.get(name.toLowerCase(Locale.ROOT));
        return values == null ? new ArrayList<>() : new ArrayList<>(values);
    }

    /** Lower-case names, each with its values joined by commas. */
    Map<String, String> joined() {
        Map<String, String> joined = new HashMap<>();
        for (Map.Entry<String, List<String>> entry : byLowerCase.entrySet()) {
            joined.put(entry.getKey(), String.join(",", entry.getValue()));
        }
        return joined;
    }
}
