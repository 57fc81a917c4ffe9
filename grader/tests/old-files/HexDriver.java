import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StreamTokenizer;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives a student's myastar the stdin contract of hexastar.
 *
 * <p>The course's starter changes by year, so every class of it is reached by reflection.
 */
public class HexDriver {
    private static final PrintStream ANSWER = System.out;
    private static final StreamTokenizer INPUT = new StreamTokenizer(new BufferedReader(new InputStreamReader(System.in)));
    private static final long STACK_BYTES = 256L << 20;

    /** A result that holds no path to judge. */
    private static class Unusable extends Exception {
        private static final long serialVersionUID = 1;

        Unusable(String why) {
            super(why);
        }
    }

    private final int[] costs = new int[4];
    private final int[][] map;
    private final int[] ends = new int[4];
    private Object solver;

    private HexDriver() throws IOException {
        map = new int[next()][next()];
        fill(costs);
        for (int[] row : map) fill(row);
        fill(ends);
    }

    private static int next() throws IOException {
        INPUT.nextToken();
        return (int) INPUT.nval;
    }

    private static void fill(int[] numbers) throws IOException {
        for (int i = 0; i < numbers.length; i++) numbers[i] = next();
    }

    public static void main(String[] args) throws IOException {
        HexDriver driver = new HexDriver();
        System.setOut(new PrintStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.err))));
        Thread search = new Thread(null, () -> finish(driver.attempt()), "search", STACK_BYTES);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            finish("harness: crashed: System.exit was called" + place(search.getStackTrace()) + ", so search never returned\n");
        }));
        search.start();
    }

    /** Halting skips the hook, and any thread that the student left running. */
    private static void finish(String answer) {
        System.out.flush();
        ANSWER.print(answer);
        ANSWER.flush();
        Runtime.getRuntime().halt(0);
    }

    private static String place(StackTraceElement[] trace) {
        for (StackTraceElement frame : trace) {
            if ("myastar.java".equals(frame.getFileName())) return " at myastar.java:" + frame.getLineNumber();
        }
        return "";
    }

    private String attempt() {
        try {
            return answer(search());
        } catch (Unusable fault) {
            return "harness: wrong: " + fault.getMessage() + "\n";
        } catch (InvocationTargetException wrapper) {
            Throwable thrown = wrapper.getCause();
            return "harness: crashed: " + String.valueOf(thrown).replace('\n', ' ') + place(thrown.getStackTrace()) + "\n";
        } catch (ReflectiveOperationException | LinkageError | RuntimeException misfit) {
            return "harness: crashed: myastar does not fit the starter: " + misfit + "\n";
        }
    }

    /** The target's coord, or null for no path. */
    private Object search() throws ReflectiveOperationException, Unusable {
        Class<?> type = Class.forName("myastar");
        int rows = map.length, cols = map[0].length;
        solver = type.getDeclaredConstructor(int.class, int.class).newInstance(rows, cols);
        // The student gets copies, so that the cost is added up from the map as it was given.
        field(solver, "M", "Map").set(solver, Arrays.stream(map).map(int[]::clone).toArray(int[][]::new));
        field(solver, "costof").set(solver, costs.clone());
        Method search = type.getMethod("search", int.class, int.class, int.class, int.class);
        Object result = search.invoke(solver, ends[0], ends[1], ends[2], ends[3]);
        if (search.getReturnType() != Optional.class) return result;
        if (result == null) throw new Unusable("search returned null; for no path it should return Optional.empty()");
        return ((Optional<?>) result).orElse(null);
    }

    private String answer(Object target) throws ReflectiveOperationException, Unusable {
        if (target == null) return "harness: if wrong: search returned null or an empty Optional\nno path\n";
        Field y = field(target, "y"), x = field(target, "x"), link = field(target, "prev", "parent", "parent_y");
        List<int[]> path = new ArrayList<>();
        Set<Object> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Object at = target; at != null; at = before(at, link)) {
            if (!seen.add(at)) throw new Unusable("the links back from the target form a cycle at (" + y.get(at) + ", " + x.get(at) + ")");
            path.add(new int[] {y.getInt(at), x.getInt(at)});
        }
        Collections.reverse(path);
        long cost = 0;
        StringBuilder cells = new StringBuilder();
        for (int[] cell : path) {
            if (cells.length() > 0 && isOnMap(cell[0], cell[1])) cost += costs[map[cell[0]][cell[1]]];
            cells.append(cell[0]).append(' ').append(cell[1]).append('\n');
        }
        return cells.insert(0, '\n').insert(0, cost).toString();
    }

    private boolean isOnMap(int y, int x) {
        return y >= 0 && x >= 0 && y < map.length && x < map[0].length;
    }

    private Object before(Object at, Field link) throws ReflectiveOperationException, Unusable {
        Object value = link.get(at);
        if (value instanceof Optional) return ((Optional<?>) value).orElse(null);
        if (!(value instanceof Integer)) return value;
        int y = (Integer) value, x = field(at, "parent_x").getInt(at);
        if (y < 0 && x < 0) return null;
        Object parent = isOnMap(y, x) ? ((Object[][]) field(solver, "PATH").get(solver))[y][x] : null;
        if (parent == null) throw new Unusable("a cell's parent is (" + y + ", " + x + "), but PATH holds nothing there");
        return parent;
    }

    /** The starter's field by any of these names, and not a student's own that hides it. */
    private static Field field(Object owner, String... names) throws NoSuchFieldException {
        Field found = null;
        for (Class<?> type = owner.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (Arrays.asList(names).contains(field.getName())) found = field;
            }
        }
        if (found == null) throw new NoSuchFieldException(String.join(" or ", names));
        found.setAccessible(true);
        return found;
    }
}
