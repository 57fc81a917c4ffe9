public class myastar extends astar {
    public myastar(int rows, int cols) {
        super(rows, cols);
    }

    @Override
    public coord search(int sy, int sx, int ty, int tx) {
        // Your A* goes here.
        return null;
    }
}
