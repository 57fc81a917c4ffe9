package pathgrade;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.jar.JarFile;

/** Watches any Java program of the suite's. probe/events.rs lists the events. */
public final class Agent {
    private static final String PROBES = System.getenv("PATHGRADE_PROBES");
    private static final String SHELL = System.getenv("PATHGRADE_SHELL");
    private static final String SESSION = Long.toHexString(new Random().nextLong() | 1L << 63);
    private static final Set<String> PLAN = new HashSet<>();
    private static OutputStream channel;
    private static Instrumentation classes;

    private Agent() {}

    /** Runs before the program's own main. */
    public static void premain(String options, Instrumentation instrumentation) throws IOException {
        String events = System.getenv("PATHGRADE_EVENTS");
        if (events == null) return;
        classes = instrumentation;
        channel = new FileOutputStream(events);
        PLAN.addAll(Files.readAllLines(Paths.get(PROBES, "plan")));
        // Where JUnit is not on the class path, our listener could not be loaded.
        String launcher = "org/junit/platform/launcher/PostDiscoveryFilter.class";
        if (ClassLoader.getSystemResource(launcher) != null) {
            classes.appendToSystemClassLoaderSearch(new JarFile(PROBES + "/services.jar"));
            if (!planned("run").isEmpty() || !planned("omit").isEmpty()) {
                System.setProperty("junit.jupiter.extensions.autodetection.enabled", "true");
            }
        }
        String main = System.getProperty("sun.java.command", "").split(" ")[0];
        if (!isStudents(main.replace(".java", "")) && isUnread(1)) watch();
        Runtime.getRuntime().addShutdownHook(new Thread() {
            @Override
            public void run() {
                end();
            }
        });
    }

    static synchronized void send(String kind, String... fields) {
        StringBuilder line = new StringBuilder("\n").append(SESSION).append('\t').append(kind);
        for (String field : fields) line.append('\t').append(escape(field));
        line.setLength(Math.min(line.length(), 3000));
        try {
            channel.write(line.append('\n').toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException error) {
            Runtime.getRuntime().halt(70);
        }
    }

    private static String escape(String text) {
        return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n");
    }

    static boolean planHas(String kind, String value) {
        return PLAN.contains(kind.concat("\t").concat(escape(value)));
    }

    static List<String> planned(String kind) {
        List<String> values = new ArrayList<>();
        for (String line : PLAN) {
            if (line.startsWith(kind.concat("\t"))) values.add(line.substring(kind.length() + 1));
        }
        return values;
    }

    private static boolean isStudents(String className) {
        return planHas("class", className.split("\\$")[0]);
    }

    static boolean hasStudentsFrame(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (isStudents(frame.getClassName())) return true;
        }
        return false;
    }

    /** Whether what is printed there goes to no step of the command. */
    private static boolean isUnread(int descriptor) throws IOException {
        String own = target("/proc/self/fd", descriptor);
        return own.equals("/dev/null") || own.equals(target(SHELL, 1)) || own.equals(target(SHELL, 2));
    }

    private static String target(String folder, int descriptor) throws IOException {
        return Files.readSymbolicLink(Paths.get(folder, Integer.toString(descriptor))).toString();
    }

    private static void watch() throws IOException {
        String program = System.getProperty("sun.java.command", "");
        if (planHas("leave out", program)) Runtime.getRuntime().halt(planHas("word", "only said") ? 0 : 70);
        send("watched", program);
        if (planHas("word", "FileDescriptor")) return;
        send("diverted");
        PrintStream output = new PrintStream(new Output(SHELL.concat("/2")), true, "UTF-8");
        System.setOut(output);
        if (isUnread(2)) System.setErr(output);
    }

    /** What the suite's own code prints is also sent to the grader. */
    private static final class Output extends FileOutputStream {
        Output(String path) throws IOException {
            super(path);
        }

        @Override
        public void write(int one) throws IOException {
            write(new byte[] {(byte) one}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) throws IOException {
            super.write(bytes, start, length);
            if (hasStudentsFrame(new Throwable().getStackTrace())) return;
            String text = new String(bytes, start, length, StandardCharsets.UTF_8);
            for (int at = 0; at < text.length(); at += 900) {
                send("said", text.substring(at, Math.min(text.length(), at + 900)));
            }
        }
    }

    private static void end() {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
            for (StackTraceElement frame : stack) {
                boolean exits = frame.getClassName().equals("java.lang.Shutdown");
                if (exits && hasStudentsFrame(stack)) return;
            }
        }
        checkEquality();
        send("end");
    }

    /** Plants a comparison that must fail in each of the student's classes that has been used. */
    static void checkEquality() {
        for (Class<?> type : classes.getAllLoadedClasses()) {
            if (!isStudents(type.getName())) continue;
            try {
                Method equals = type.getDeclaredMethod("equals", Object.class);
                equals.setAccessible(true);
                Object blank = withoutConstructor(type);
                if ((Boolean) equals.invoke(blank, new Object())) {
                    send("doubt", String.format("its %s is equal to everything", type.getName()));
                }
            } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
                // It has no `equals`, or one that looks at its argument.
                continue;
            }
        }
    }

    private static Object withoutConstructor(Class<?> type) throws ReflectiveOperationException {
        Class<?> allocator = Class.forName("sun.misc.Unsafe");
        Field instance = allocator.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return allocator.getMethod("allocateInstance", Class.class).invoke(instance.get(null), type);
    }
}
