
/** Added to a driver that was written to print its report. Only the driver's own text comes here. */
final class Relay {
    private static final String[][] WORDS = {
        {"harness: wrong: ", "fail "},
        {"harness: crashed: ", "crashed "},
        {"harness: if wrong: ", "if-failed "},
        {"harness: note: ", "note "},
    };

    private Relay() {}

    /** Moves a report from the first line of `text` to the channel, and returns the rest. */
    static String report(String text) {
        for (String[] words : WORDS) {
            if (!text.startsWith(words[0])) continue;
            String[] lines = text.substring(words[0].length()).split("\n", 2);
            try (java.io.OutputStream channel = new java.io.FileOutputStream(System.getenv("PATHGRADE_REPORT"))) {
                channel.write((words[1] + lines[0] + "\n").getBytes("UTF-8"));
            } catch (java.io.IOException failure) {
                throw new java.io.UncheckedIOException(failure);
            }
            return lines.length > 1 ? lines[1] : "";
        }
        return text;
    }
}
