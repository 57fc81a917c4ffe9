/** One coord for each cell, moved within the starter's heap when a cheaper way turns up. */
public class myastar extends astar {
    public myastar(int rows, int cols) {
        super(rows, cols);
        setcosts(5, 5, 5, 5);
    }

    public static void main(String[] args) {
        pathfinder.main(args);
    }

    @Override
    public coord search(int sy, int sx, int ty, int tx) {
        System.out.println("searching from " + sy + "," + sx);
        coord[][] status = new coord[ROWS][COLS];
        FlexQueue<coord> frontier = new FlexQueue<>(100, true);
        status[sy][sx] = new coord(sy, sx);
        frontier.insert(status[sy][sx]);
        while (frontier.size() > 0) {
            coord current = frontier.dequeue();
            current.interior = true;
            if (current.y == ty && current.x == tx) return current;
            for (int k = 5; k >= 0; k--) {
                coord next = makeneighbor(current, current.y + DY[k], current.x + DX[current.y % 2][k], ty, tx);
                if (next == null || costof[M[next.y][next.x]] < 0) continue;
                coord known = status[next.y][next.x];
                if (known == null) {
                    status[next.y][next.x] = next;
                    frontier.insert(next);
                } else if (!known.interior && next.compareTo(known) < 0) {
                    known.copy(next);
                    frontier.requeue(known);
                }
            }
        }
        return null;
    }
}
