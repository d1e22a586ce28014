package hostel.jakarta;

import java.util.*;

/** A request's parameters. The map is only built for many of them, or when it is asked for. */
final class Parameters {
    private static final int FEW = 32;

    private final String[] pairs;
    private final Map<String, String[]> earlier;
    private Map<String, String[]> map;

    /** The values in {@code pairs} come before those of {@code earlier}, which may be null. */
    Parameters(String[] pairs, Map<String, String[]> earlier) {
        this.pairs = pairs;
        this.earlier = earlier;
    }

    String first(String name) {
        if (pairs.length > FEW || earlier != null) {
            String[] values = map().get(name);
            return values == null || values.length == 0 ? null : values[0];
        }
        for (int i = 0; i < pairs.length; i += 2) {
            if (pairs[i].equals(name)) {
                return pairs[i + 1];
            }
        }
        return null;
    }

    String[] values(String name) {
        String[] values = map().get(name);
        return values == null ? null : values.clone();
    }

    Map<String, String[]> map() {
        if (map == null) {
            Map<String, List<String>> lists = new LinkedHashMap<>();
            for (int i = 0; i < pairs.length; i += 2) {
                List<String> list = lists.get(pairs[i]);
                if (list == null) {
                    lists.put(pairs[i], list = new ArrayList<>(1));
                }
                list.add(pairs[i + 1]);
            }
            Map<String, String[]> arrays =
                    earlier == null ? new LinkedHashMap<>() : new LinkedHashMap<>(earlier);
            for (Map.Entry<String, List<String>> entry : lists.entrySet()) {
                if (arrays.containsKey(entry.getKey())) {
                    Collections.addAll(entry.getValue(), arrays.get(entry.getKey()));
                }
                arrays.put(entry.getKey(), entry.getValue().toArray(new String[0]));
            }
            map = Collections.unmodifiableMap(arrays);
        }
        return map;
    }
}
