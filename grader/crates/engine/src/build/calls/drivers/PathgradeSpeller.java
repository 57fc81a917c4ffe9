package pathgrade;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Spells a value as a Python literal. The student's own `equals` is never asked anything. */
final class PathgradeSpeller {
    private static final int MOST_ITEMS = 200_000;
    private static final int MOST_CHARACTERS = 2_000_000;
    private static final int DEEPEST = 100;

    /** The class of an object whose fields are its own business, if there was one. */
    String opaque;
    private final StringBuilder spelled = new StringBuilder();
    private final List<Object> around = new ArrayList<>();
    private int items;
    /** Completes the words "a value that". */
    private String unreadable;

    String spell(Object value) throws IllegalAccessException {
        add(value);
        return unreadable == null ? spelled.toString() : "unreadable(" + text(unreadable) + ")";
    }

    /** The value of an array or a collection of plain values. Empty for anything else. */
    static String contents(Object value) throws IllegalAccessException {
        boolean canChange = value instanceof Collection || value instanceof Map || (value != null && value.getClass().isArray());
        PathgradeSpeller speller = new PathgradeSpeller();
        String spelled = canChange ? speller.spell(value) : "";
        return speller.opaque == null ? spelled : "";
    }

    static String text(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int place = 0; place < text.length() && place <= MOST_CHARACTERS; place++) {
            char one = text.charAt(place);
            if (one >= ' ' && one != '"' && one != '\\') quoted.append(one);
            else quoted.append(one < 16 ? "\\x0" : "\\x").append(Integer.toHexString(one));
        }
        return quoted.append('"').toString();
    }

    private void add(Object value) throws IllegalAccessException {
        if (value == null) spelled.append("None");
        else if (value instanceof Boolean) spelled.append((Boolean) value ? "True" : "False");
        else if (value instanceof CharSequence || value instanceof Character) spelled.append(text(value.toString()));
        else if (value instanceof Enum) spelled.append(text(((Enum<?>) value).name()));
        else if (value instanceof Double || value instanceof Float || value instanceof BigDecimal) spelled.append("float(\"" + value + "\")");
        else if (value instanceof Number && value.getClass().getName().startsWith("java.")) spelled.append(value);
        else if (value instanceof Optional) add(((Optional<?>) value).orElse(null));
        else {
            for (Object outer : around) if (outer == value) unreadable = "contains itself";
            if (around.size() == DEEPEST) unreadable = "is nested too deeply";
            if (unreadable != null) return;
            around.add(value);
            addCompound(value);
            around.remove(around.size() - 1);
        }
        if (++items > MOST_ITEMS || spelled.length() > MOST_CHARACTERS) unreadable = "is endless or too large";
    }

    /** Returns whether there is room for more. */
    private boolean add(Object value, char after) throws IllegalAccessException {
        add(value);
        spelled.append(after);
        return unreadable == null;
    }

    private void addCompound(Object value) throws IllegalAccessException {
        if (value.getClass().isArray()) {
            spelled.append('[');
            for (int place = 0; place < Array.getLength(value); place++) if (!add(Array.get(value, place), ',')) return;
            spelled.append(']');
        } else if (value instanceof Map) {
            spelled.append('{');
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                if (!add(entry.getKey(), ':') || !add(entry.getValue(), ',')) return;
            }
            spelled.append('}');
        } else if (value instanceof Map.Entry) {
            spelled.append('(');
            add(((Map.Entry<?, ?>) value).getKey(), ',');
            add(((Map.Entry<?, ?>) value).getValue(), ')');
        } else if (value instanceof Set && ((Set<?>) value).isEmpty()) {
            spelled.append("set()");
        } else if (value instanceof Iterable || value instanceof Iterator) {
            Iterator<?> each = value instanceof Iterable ? ((Iterable<?>) value).iterator() : (Iterator<?>) value;
            spelled.append(value instanceof Set ? '{' : '[');
            while (each.hasNext()) if (!add(each.next(), ',')) return;
            spelled.append(value instanceof Set ? '}' : ']');
        } else {
            addFields(value);
        }
    }

    private void addFields(Object value) throws IllegalAccessException {
        Class<?> type = value.getClass();
        String name = type.getSimpleName().isEmpty() || type.getSimpleName().contains("$") ? "object" : type.getSimpleName();
        if (type.getSuperclass() == null || !type.getSuperclass().getName().equals("java.lang.Record")) opaque = name;
        spelled.append(name).append('(');
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) || field.getName().contains("$") || !field.trySetAccessible()) continue;
            spelled.append(field.getName()).append('=');
            if (!add(field.get(value), ',')) return;
        }
        spelled.append(')');
    }
}
