import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import rars.AssemblyException;
import rars.ErrorMessage;

/**
 * Calls each of a student's seven functions alone, with right data, for the map on stdin, and
 * reports in JSON what each did. It judges nothing.
 */
public class LabDriver {
    /** What fills a buffer that the student has to initialise. */
    private static final int JUNK = 0x5a5a;
    private static final String MISSING = "stand_in_for_";
    private static final int MOST_CELLS = 32 * 32;
    /** Buffers of our own, in the heap segment, far enough apart that an overrun spoils none. */
    private static final int WATER = 0x10100000, MAP = 0x10110000, OPEN = 0x10120000, CLOSED = 0x10130000;

    private final Machine machine;
    private final int rows, cols, cells, start, goal;
    private final int[] water, isWater;
    private int[] rightOpen, rightClosed;

    private interface Trial {
        void run(Map<String, Object> report) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) mendSource();
        try {
            Machine machine = new Machine();
            if (args.length == 0) Machine.REAL_OUT.println(json(new LabDriver(machine, new Scanner(System.in)).report()));
        } catch (AssemblyException failure) {
            for (ErrorMessage error : failure.errors().getErrorMessages()) {
                if (!error.isWarning()) Machine.REAL_OUT.println(Machine.place(error) + ": error: " + error.getMessage());
            }
            System.exit(1);
        }
        System.exit(0);
    }

    /** Mends what the handout forbids but a marker would only note. Line numbers stay as they are. */
    private static void mendSource() throws IOException {
        Path path = Path.of(Machine.SOURCE);
        String source = new String(Files.readAllBytes(path), StandardCharsets.UTF_8).replace("\uFEFF", "");
        if (Pattern.compile("(?m)^\\s*main\\s*:").matcher(source).find()) {
            source = source.replaceAll("\\bmain\\b", "main_of_the_student");
            System.out.println("harness: note: pathFinder.s has a main label, which the handout forbids; it was ignored");
        }
        if (!Pattern.compile("(?m)^\\s*\\.include\\s+\"(\\./)?common\\.s\"").matcher(source).find()) {
            source = source.replaceAll("(?im)^[ \\t]*\\.include\\s+\".*common\\.s\"", "") + "\n.include \"common.s\"\n";
            System.out.println("harness: note: the line that includes common.s was changed; it was put back");
        }
        // common.s calls some of the functions, and one that is missing should cost only its own marks.
        for (String function : List.of("buildMap", "isWater", "manhattan", "drawMap", "aStar", "drawSoln", "pathFinder")) {
            if (!Pattern.compile("(?m)^\\s*(\\S+\\s*:\\s*)*" + function + "\\s*:").matcher(source).find()) {
                source += "\n.text\n" + MISSING + function + ":\n" + function + ": ret\n";
            }
        }
        Files.writeString(path, source);
    }

    private LabDriver(Machine machine, Scanner input) {
        this.machine = machine;
        rows = input.nextInt();
        cols = input.nextInt();
        cells = rows * cols;
        start = input.nextInt();
        goal = input.nextInt();
        water = input.tokens().mapToInt(Integer::parseInt).toArray();
        isWater = new int[cells];
        for (int cell : water) isWater[cell] = 1;
        // The worst 32x32 map takes a right solution about 7 million steps.
        machine.limitSteps(300_000 + 20_000 * cells);
    }

    private Map<String, Object> report() throws Exception {
        followTheHandout();
        Map<String, Trial> trials = new LinkedHashMap<>();
        trials.put("buildMap", report -> {
            machine.write(MAP, junk(MOST_CELLS));
            machine.call("buildMap", WATER, water.length, MAP);
            int[] built = machine.read(MAP, cells);
            report.put("values", forEachCell(cell -> new int[] {cell, built[cell]}));
        });
        trials.put("isWater", report -> report.put("values", forEachCell(cell -> new int[] {cell, machine.call("isWater", MAP, cell)})));
        trials.put("manhattan", report -> {
            List<int[]> values = forEachCell(cell -> new int[] {cell, goal, machine.call("manhattan", cell, goal)});
            values.addAll(forEachCell(cell -> new int[] {start, cell, machine.call("manhattan", start, cell)}));
            report.put("values", values);
        });
        trials.put("drawMap", report -> machine.call("drawMap", MAP, start, goal));
        trials.put("aStar", report -> {
            report.put("values", List.of(new int[] {machine.call("aStar", OPEN, CLOSED, MAP, start, goal)}));
            report.putAll(lists(openList(), machine.read(CLOSED, 3 * cells)));
        });
        trials.put("drawSoln", report -> {
            machine.write(CLOSED, rightClosed);
            machine.call("drawSoln", CLOSED, start, goal);
        });
        trials.put("pathFinder", report -> {
            machine.write(MAP, junk(MOST_CELLS));
            report.put("values", List.of(new int[] {machine.call("pathFinder", OPEN, CLOSED, MAP, start, goal, WATER, water.length)}));
        });
        List<Object> calls = new ArrayList<>();
        for (Map.Entry<String, Trial> trial : trials.entrySet()) {
            if (!machine.has(MISSING + trial.getKey())) calls.add(attempt(trial.getKey(), trial.getValue()));
        }
        return Map.of("calls", calls, "handout", lists(rightOpen, rightClosed));
    }

    private Map<String, Object> attempt(String function, Trial trial) throws Exception {
        Map<String, Object> report = new LinkedHashMap<>(Map.of("function", function));
        reset();
        try {
            trial.run(report);
        } catch (Machine.Stopped stop) {
            report.put("failure", stop.getMessage());
            report.put("is_endless", stop.isEndless);
        }
        report.put("clobbered", new ArrayList<>(machine.clobbered));
        report.put("stream", machine.takeOutput());
        return report;
    }

    /** The machine as common.s leaves it before pathFinder, but with the map built. */
    private void reset() throws Exception {
        machine.restart();
        machine.write(machine.address("ROWS"), rows);
        machine.write(machine.address("COLS"), cols);
        machine.write(WATER, water);
        machine.write(MAP, isWater);
        machine.write(OPEN, junk(MOST_CELLS));
        machine.write(CLOSED, junk(3 * MOST_CELLS));
        machine.call("GLIR_Start", rows, cols);
        machine.takeOutput();
        machine.clobbered.clear();
    }

    /** Runs the handout's search on the lab's own heap, whose ties are the course's to decide. */
    private void followTheHandout() throws Exception {
        reset();
        rightClosed = new int[3 * cells];
        for (int cell = 0; cell < cells; cell++) rightClosed[3 * cell] = -1;
        machine.write(CLOSED, rightClosed);
        visit(start, start, 0);
        while (openList().length > 0) {
            int cell = machine.call("popMin", OPEN, CLOSED), g = rightClosed[3 * cell + 1] + 1;
            if (cell == goal) break;
            if (cell % cols > 0) visit(cell - 1, cell, g);
            if (cell % cols < cols - 1) visit(cell + 1, cell, g);
            if (cell >= cols) visit(cell - cols, cell, g);
            if (cell < cells - cols) visit(cell + cols, cell, g);
        }
        rightOpen = openList();
    }

    private void visit(int cell, int parent, int g) throws Exception {
        boolean isNew = rightClosed[3 * cell] == -1;
        if (isWater[cell] == 1 || !(isNew || g < rightClosed[3 * cell + 1])) return;
        int[] entry = {parent, g, Math.abs(cell / cols - goal / cols) + Math.abs(cell % cols - goal % cols)};
        System.arraycopy(entry, 0, rightClosed, 3 * cell, 3);
        machine.write(CLOSED + 12 * cell, entry);
        machine.call(isNew ? "insert" : "minHeap", OPEN, CLOSED, cell);
    }

    private int[] openList() throws Exception {
        return machine.read(OPEN, Math.max(0, Math.min(MOST_CELLS, machine.read(machine.address("SIZE"), 1)[0])));
    }

    private Map<String, Object> lists(int[] open, int[] closed) throws Exception {
        return Map.of("open", open, "closed", forEachCell(cell -> Arrays.copyOfRange(closed, 3 * cell, 3 * cell + 3)));
    }

    private interface ForCell {
        int[] of(int cell) throws Exception;
    }

    private List<int[]> forEachCell(ForCell each) throws Exception {
        List<int[]> values = new ArrayList<>();
        for (int cell = 0; cell < cells; cell++) values.add(each.of(cell));
        return values;
    }

    private static int[] junk(int length) {
        int[] words = new int[length];
        Arrays.fill(words, JUNK);
        return words;
    }

    private static String json(Object value) {
        if (value instanceof int[]) return Arrays.toString((int[]) value);
        if (value instanceof List) return ((List<?>) value).stream().map(LabDriver::json).collect(Collectors.joining(",", "[", "]"));
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream().map(entry -> json(entry.getKey()) + ":" + json(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (!(value instanceof String)) return String.valueOf(value);
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : ((String) value).toCharArray()) {
            if (c < ' ' || c == '"' || c == '\\') quoted.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
            else quoted.append(c);
        }
        return quoted.append('"').toString();
    }
}
