import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Explains a search that runs out of time or memory because it expands cells again and again.
 *
 * <p>A search that expands each cell once makes at most six nodes for each cell. This counts the
 * nodes that are alive, so it works with any year's starter and any heap.
 */
class NodeCounter {
    private static final int MOST_NODES_FOR_A_CELL = 7;
    private static final int BYTES_IN_A_NODE = 40;
    private static final long BYTES_IN_USE_ANYWAY = 32L << 20;
    private static final int PAUSE_MILLISECONDS = 100;

    private final long cells;
    private final PrintStream report;

    NodeCounter(long cells, PrintStream report) {
        this.cells = cells;
        this.report = report;
    }

    /** Returns once it has reported the cause, or cannot count. */
    void watch() {
        Runtime runtime = Runtime.getRuntime();
        // A count takes the student's time, so it waits until the memory could hold too many nodes.
        long threshold = BYTES_IN_USE_ANYWAY + cells * MOST_NODES_FOR_A_CELL * BYTES_IN_A_NODE;
        try {
            while (true) {
                Thread.sleep(PAUSE_MILLISECONDS);
                long used = runtime.totalMemory() - runtime.freeMemory();
                if (used < threshold) continue;
                if (countNodes() > MOST_NODES_FOR_A_CELL * cells) break;
                threshold = 2 * used;
            }
        } catch (InterruptedException | JMException | RuntimeException | LinkageError | OutOfMemoryError cannotCount) {
            return;
        }
        report.println("if-failed search held more than " + MOST_NODES_FOR_A_CELL + " nodes for each cell of the map, "
                + "so it expands cells more than once: when a cell comes off the frontier and is already in the interior, skip it");
    }

    /** The most live objects of one class, among coord and the classes inside myastar. */
    private static long countNodes() throws JMException {
        Object histogram = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        long most = 0;
        for (String line : histogram.toString().split("\n")) {
            // The columns are a rank, a count, a size and a class.
            String[] columns = line.trim().split("\\s+");
            if (columns.length < 4) continue;
            if (columns[3].equals("coord") || columns[3].startsWith("myastar$")) most = Math.max(most, Long.parseLong(columns[1]));
        }
        return most;
    }
}
