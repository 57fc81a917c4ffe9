import java.util.PriorityQueue;

/** The handout's pseudocode, with its hexdist. A cell may be on the frontier more than once. */
public class myastar extends astar {
    public myastar(int rows, int cols) {
        super(rows, cols);
    }

    @Override
    public coord search(int sy, int sx, int ty, int tx) {
        boolean[][] interior = new boolean[ROWS][COLS];
        PriorityQueue<coord> frontier = new PriorityQueue<>();
        frontier.add(new coord(sy, sx));
        while (!frontier.isEmpty()) {
            coord current = frontier.poll();
            if (interior[current.y][current.x]) continue;
            interior[current.y][current.x] = true;
            if (current.y == ty && current.x == tx) return current;
            for (int k = 0; k < 6; k++) {
                int y = current.y + DY[k], x = current.x + DX[current.y % 2][k];
                if (y < 0 || x < 0 || y >= ROWS || x >= COLS) continue;
                if (interior[y][x] || costof[M[y][x]] < 0) continue;
                frontier.add(makeneighbor(current, y, x, ty, tx));
            }
        }
        return null;
    }
}
