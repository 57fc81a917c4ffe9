/**
 * The runtime of a traced Java program. It works as runtime.c does. Each traced file ends with a
 * copy under another name, so that the student's own build compiles it.
 */
final class PathgradeRuntime {
    private static final int MOST_PRINTS = 20000;
    private static final int MOST_TESTS = 2000;
    private static final int MOST_WATCHED = 2000;
    private static final int MOST_ITEMS = 8;
    private static final int OUT_OF_STEPS = 113;
    private static final java.io.OutputStream STDOUT = new java.io.FileOutputStream(java.io.FileDescriptor.out);
    private static final boolean HAS_EVENTS = setting("PATHGRADE_EVENTS") != 0;
    private static final long MOST_STEPS = setting("PATHGRADE_STEPS");
    private static final java.util.BitSet REACHED = new java.util.BitSet();
    static int edit = setting("PATHGRADE_EDIT");
    /** The step count, and the number of `w` events. A system property shares it among the copies. */
    private static final long[] SHARED = shared();
    private static long windows;
    private static int prints;
    private static int tests;
    private static final int FLIPPED_SITE = setting("PATHGRADE_FLIP");

    private static long[] shared() {
        java.lang.System.getProperties().putIfAbsent("pathgrade", new long[2]);
        return (long[]) java.lang.System.getProperties().get("pathgrade");
    }

    private static int setting(java.lang.String name) {
        return java.lang.Integer.parseInt(java.lang.System.getenv().getOrDefault(name, "0"));
    }

    private static void event(char letter, java.lang.Object subject) {
        try {
            java.lang.StringBuilder text = new java.lang.StringBuilder().append('\036').append(letter);
            STDOUT.write(text.append(subject).append('\037').toString().getBytes("UTF-8"));
        } catch (java.io.IOException error) {
            java.lang.Runtime.getRuntime().halt(1);
        }
    }

    static int at(int site) {
        long steps = ++SHARED[0];
        if (steps == MOST_STEPS && HAS_EVENTS) {
            SHARED[1]++;
            event('w', 0);
        } else if (steps == MOST_STEPS || steps == 2 * MOST_STEPS) {
            if (HAS_EVENTS) event('x', 0);
            java.lang.Runtime.getRuntime().halt(OUT_OF_STEPS);
        }
        if (windows != SHARED[1]) {
            windows = SHARED[1];
            REACHED.clear();
        }
        if (HAS_EVENTS && !REACHED.get(site)) {
            REACHED.set(site);
            event('r', site);
        }
        return 0;
    }

    static boolean test(int site, boolean value) {
        boolean given = value != (site == FLIPPED_SITE);
        if (HAS_EVENTS && tests++ < MOST_TESTS) event(given ? 't' : 'f', site);
        return given;
    }

    static int step(int site) {
        at(site);
        if (SHARED[0] <= MOST_WATCHED) event('s', site);
        return 0;
    }

    static int show(int before, java.lang.String name, java.lang.Object value) {
        java.lang.String text = SHARED[0] <= MOST_WATCHED ? spelled(value, 2) : null;
        if (text != null) {
            text = text.replace("\n", "\\n").replace("\t", "\\t").replaceAll("\\p{Cntrl}", "?");
            event('v', name.concat("=").concat(text.length() > 80 ? text.substring(0, 80).concat("...") : text));
        }
        return before;
    }

    /** Null for an object of the student's own, because its `toString` is their code. */
    private static java.lang.String spelled(java.lang.Object value, int depth) {
        if (value == null) return "null";
        boolean isArray = value.getClass().isArray();
        if (!isArray && !value.getClass().getName().startsWith("java.")) return null;
        if (value instanceof java.lang.CharSequence) return "\"".concat(value.toString()).concat("\"");
        if (value instanceof java.lang.Character) return "'".concat(value.toString()).concat("'");
        if (value instanceof java.lang.Number || value instanceof java.lang.Boolean) return value.toString();
        if (value instanceof java.util.List) return spelled(((java.util.List<?>) value).toArray(), depth);
        if (!isArray || depth == 0) return null;
        java.util.StringJoiner items = new java.util.StringJoiner(", ", "[", "]");
        for (int place = 0; place < java.lang.reflect.Array.getLength(value) && place <= MOST_ITEMS; place++) {
            java.lang.String item = spelled(java.lang.reflect.Array.get(value, place), depth - 1);
            items.add(item == null || place == MOST_ITEMS ? "..." : item);
        }
        return items.toString();
    }

    static void print(int site) {
        if (HAS_EVENTS && prints++ < MOST_PRINTS) {
            java.lang.System.out.flush();
            event('p', site);
        }
    }

    /** Makes a statement of any expression. */
    static void ignore(java.lang.Object value) {}
}
