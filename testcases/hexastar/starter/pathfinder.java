/** Stands in for the course's window, so that code which mentions it still compiles. */
public class pathfinder {
    public static boolean genmap = true;

    public static void main(String[] args) {
        System.out.println("This starter has no window. Try your search with: grader test hexastar");
    }
}
