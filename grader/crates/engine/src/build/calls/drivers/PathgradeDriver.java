package pathgrade;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringTokenizer;

/**
 * Makes one call, and reports what it did. engine/src/calls/typed/wire.rs describes the file that
 * it reads, and engine/src/calls/reply.rs the events. Its arguments are the student's classes, the
 * likeliest first. It uses no lambda, because the first one doubles the time of a call.
 */
public final class PathgradeDriver {
    private static final String BROKEN = "pathgrade-broken ";
    /** Each widens to those after it. */
    private static final List<Class<?>> PRIMITIVES = Arrays.<Class<?>>asList(
        boolean.class, char.class, byte.class, short.class, int.class, long.class, float.class, double.class);
    private static final List<Class<?>> BOXES = Arrays.<Class<?>>asList(
        Boolean.class, Character.class, Byte.class, Short.class, Integer.class, Long.class, Float.class, Double.class);
    private static final int NO_FIT = 1000;
    private static final OutputStream EVENTS = new FileOutputStream(FileDescriptor.out);
    private static final Map<String, Object> SLOTS = new HashMap<>();
    private static final List<Class<?>> INITIALISED = new ArrayList<>();
    private static List<String> classes;
    private static StringTokenizer call;

    private PathgradeDriver() {}

    public static void main(String[] arguments) throws IOException {
        classes = Arrays.asList(arguments);
        try (FileInputStream file = new FileInputStream(".calls/call")) {
            byte[] bytes = new byte[file.available()];
            call = new StringTokenizer(new String(bytes, 0, file.read(bytes), "UTF-8"));
        }
        boolean canRun = true;
        for (String operation = next(); !operation.equals("end"); operation = next()) {
            try {
                if (operation.equals("start")) {
                    emit("start", "");
                    canRun = true;
                } else if (!canRun && !operation.equals("make")) {
                    while (!next().equals(";")) { continue; }
                } else if (operation.equals("make")) {
                    SLOTS.put(next(), read());
                } else if (operation.equals("call")) {
                    canRun = makeCall();
                } else {
                    show(SLOTS.get(next()));
                    next();
                }
            } catch (Throwable error) {
                report(error instanceof InvocationTargetException ? error.getCause() : error);
                canRun = false;
            }
        }
        emit("end", "");
        Runtime.getRuntime().halt(0);
    }

    private static String next() {
        return call.nextToken();
    }

    private static int number() {
        return Integer.parseInt(next());
    }

    private static void emit(String word, String payload) throws IOException {
        System.out.flush();
        EVENTS.write(("\035pathgrade " + word + " " + payload + "\n").getBytes("UTF-8"));
    }

    private static Error stop(String word, String payload) throws IOException {
        emit(word, payload);
        Runtime.getRuntime().halt(0);
        return new Error();
    }

    private static Error unusable(String name, String why) throws IOException {
        return stop("unusable", "(" + PathgradeSpeller.text(name) + ", " + PathgradeSpeller.text(why) + ")");
    }

    private static void show(Object value) throws IOException, ReflectiveOperationException {
        PathgradeSpeller speller = new PathgradeSpeller();
        emit("returns", speller.spell(value));
        if (speller.opaque != null) emit("opaque", PathgradeSpeller.text(speller.opaque));
    }

    private static void report(Throwable thrown) throws IOException {
        Throwable error = thrown instanceof ExceptionInInitializerError ? thrown.getCause() : thrown;
        String message = error.getMessage() == null ? "" : error.getMessage();
        if (message.startsWith(BROKEN)) throw stop("broken", message.substring(BROKEN.length()));
        StringBuilder kinds = new StringBuilder();
        for (Class<?> kind = error.getClass(); ; kind = kind.getSuperclass()) {
            kinds.append(PathgradeSpeller.text(kind.getSimpleName())).append(',');
            if (!classes.contains(kind.getName())) break;
        }
        String place = "\"\", 0";
        for (StackTraceElement frame : error.getStackTrace()) {
            if (classes.contains(frame.getClassName()) && frame.getFileName() != null) {
                place = PathgradeSpeller.text(frame.getFileName()) + ", " + frame.getLineNumber();
                break;
            }
        }
        String start = PathgradeSpeller.text(message.substring(0, Math.min(300, message.length())));
        emit("raises", "([" + kinds + "], " + start + ", " + place + ")");
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, PathgradeDriver.class.getClassLoader());
    }

    private static boolean isCalled(String name, String simple) {
        return name.equals(simple) || name.endsWith("." + simple) || name.endsWith("$" + simple);
    }

    private static Class<?> ownClass(String simple) throws IOException, ClassNotFoundException {
        for (String name : classes) if (isCalled(name, simple)) return load(name);
        throw unusable(simple, "");
    }

    private static Class<?> anyClass(String name) throws IOException, ClassNotFoundException {
        if (name.endsWith("[]")) return Array.newInstance(anyClass(name.substring(0, name.length() - 2)), 0).getClass();
        for (Class<?> primitive : PRIMITIVES) if (primitive.getName().equals(name)) return primitive;
        return name.startsWith("java.") ? load(name) : ownClass(name);
    }

    @SuppressWarnings("unchecked")
    private static Object read() throws IOException, ReflectiveOperationException {
        String kind = next();
        switch (kind) {
            case "null": return null;
            case "boolean": return number() == 1;
            case "char": return (char) number();
            case "byte": return (byte) number();
            case "short": return (short) number();
            case "int": return number();
            case "long": return Long.parseLong(next());
            case "big": return new BigInteger(next());
            case "float": return Float.parseFloat(next());
            case "double": return Double.parseDouble(next());
            case "optional": return Optional.ofNullable(read());
            case "text":
                char[] text = new char[number()];
                for (int place = 0; place < text.length; place++) text[place] = (char) number();
                return new String(text);
            default:
        }
        Class<?> type = anyClass(next());
        Object[] items = new Object[number()];
        for (int place = 0; place < items.length; place++) items[place] = read();
        if (kind.equals("record")) return construct(type, items);
        if (kind.equals("enum")) return field(type, (String) items[0]).get(null);
        Object made = kind.equals("array") ? Array.newInstance(type, items.length) : type.getConstructor().newInstance();
        for (int place = 0; place < items.length; place++) {
            if (kind.equals("array")) Array.set(made, place, items[place]);
            else if (kind.equals("map")) ((Map<Object, Object>) made).put(items[place], items[++place]);
            else ((Collection<Object>) made).add(items[place]);
        }
        return made;
    }

    /** Returns whether the rest of the statement can run. */
    private static boolean makeCall() throws IOException, ReflectiveOperationException {
        String kind = next(), owner = next(), name = next(), result = next();
        boolean isShown = number() == 1, isWatched = number() == 1, canRun = true;
        List<Object> given = new ArrayList<>();
        for (String slot = next(); !slot.equals(";"); slot = next()) {
            canRun &= SLOTS.containsKey(slot);
            given.add(SLOTS.get(slot));
        }
        if (!canRun) return false;
        boolean hasReceiver = kind.equals("Method") || kind.equals("Field");
        Object receiver = hasReceiver ? given.remove(0) : null;
        if (hasReceiver && receiver == null) throw new NullPointerException("the object is null");
        Object[] arguments = given.toArray();
        String[] before = new String[isWatched ? arguments.length : 0];
        for (int place = 0; place < before.length; place++) before[place] = PathgradeSpeller.contents(arguments[place]);
        Object value;
        if (kind.equals("Constructor")) value = construct(ownClass(owner), arguments);
        else if (kind.equals("Field")) value = field(receiver.getClass(), name).get(receiver);
        else value = method(receiver, owner, name, arguments).invoke(receiver, arguments);
        SLOTS.put(result, value);
        if (isShown) show(value);
        for (int place = 0; place < before.length; place++) {
            String after = PathgradeSpeller.contents(arguments[place]);
            if (before[place].startsWith("unreadable")) emit("unwatched", "");
            else if (!after.equals(before[place]) && !after.isEmpty()) emit("changes", "(" + place + ", " + after + ")");
        }
        return true;
    }

    private static Object construct(Class<?> type, Object[] arguments) throws IOException, ReflectiveOperationException {
        List<Executable> all = Arrays.<Executable>asList(type.getDeclaredConstructors());
        return ((Constructor<?>) best(all, type.getSimpleName(), arguments)).newInstance(arguments);
    }

    private static Field field(Class<?> type, String name) throws IOException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Field field : owner.getDeclaredFields()) {
                if (field.getName().equals(name) && field.trySetAccessible()) return field;
            }
        }
        throw unusable(name, "");
    }

    private static Method method(Object receiver, String owner, String name, Object[] arguments)
            throws IOException, ReflectiveOperationException {
        List<Class<?>> owners = new ArrayList<>();
        if (receiver == null) {
            for (String own : classes) owners.add(isCalled(own, owner) ? 0 : owners.size(), load(own));
        } else {
            for (Class<?> type = receiver.getClass(); type != null; type = type.getSuperclass()) owners.add(type);
            for (int place = 0; place < owners.size(); place++) owners.addAll(Arrays.asList(owners.get(place).getInterfaces()));
        }
        List<Executable> named = new ArrayList<>();
        boolean lacksStatic = false;
        for (Class<?> type : owners) {
            for (Method method : type.getDeclaredMethods()) {
                if (!method.getName().equals(name) || !method.trySetAccessible()) continue;
                if (receiver != null || Modifier.isStatic(method.getModifiers())) named.add(method);
                else lacksStatic = true;
            }
        }
        if (named.isEmpty()) throw unusable(name, lacksStatic ? "it is not static" : "");
        return (Method) best(named, name, arguments);
    }

    /** The one that javac would choose. */
    private static Executable best(List<Executable> all, String name, Object[] arguments) throws IOException {
        Executable best = null;
        int least = NO_FIT;
        for (Executable one : all) {
            Class<?>[] types = one.getParameterTypes();
            int cost = types.length == arguments.length ? 0 : NO_FIT;
            for (int place = 0; cost < NO_FIT && place < types.length; place++) cost += cost(types[place], arguments[place]);
            if (cost < least) {
                best = one;
                least = cost;
            }
        }
        if (best == null || !best.trySetAccessible()) throw unusable(name, "parameters");
        initialise(best.getDeclaringClass());
        return best;
    }

    /** What a `static` block prints is no part of the first call's answer. */
    private static void initialise(Class<?> type) throws IOException {
        if (INITIALISED.contains(type)) return;
        INITIALISED.add(type);
        emit("mute", "");
        try {
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException error) {
            // A lambda's class has no name, and no static block.
        } finally {
            emit("unmute", "");
        }
    }

    private static int cost(Class<?> type, Object value) {
        if (!type.isPrimitive()) return value == null || type == value.getClass() ? 8 : type.isInstance(value) ? 9 : NO_FIT;
        int has = value == null ? -1 : BOXES.indexOf(value.getClass()), wants = PRIMITIVES.indexOf(type);
        return has == wants || (has > 1 && wants > has) ? wants - has : NO_FIT;
    }
}
