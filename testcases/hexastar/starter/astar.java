/** The map, and what a search of it needs. Students extend it as myastar. */
public class astar {
    public static final int OPEN = 0, DESERT = 1, FIRE = 2, WATER = 3;
    public static final int W = Hexagon.West, NW = Hexagon.NorthWest, NE = Hexagon.NorthEast;
    public static final int E = Hexagon.East, SE = Hexagon.SouthEast, SW = Hexagon.SouthWest;
    public static int[] DY = Hexagon.DY;
    public static int[][] DX = Hexagon.DX;

    /** Each cell's terrain. The grader fills it in. */
    public int[][] M;
    public int ROWS, COLS;
    /** The cost of entering each terrain; -1 is impassable. */
    int[] costof = {1, 0, 8000, 8};

    public astar(int rows, int cols) {
        ROWS = rows;
        COLS = cols;
        M = new int[rows][cols];
    }

    public void setcosts(int land, int desert, int fire, int water) {
        costof = new int[] {land, desert, fire, water};
    }

    /** The handout's estimate of the steps between two cells. It can be too high. */
    public static int hexdist(int y1, int x1, int y2, int x2) {
        int down = y1 - y2, across = x1 - x2;
        return Math.max(Math.max(Math.abs(down), Math.abs(across)), Math.abs(across - down));
    }

    /** The cell (y, x) as reached from p, on the way to (ty, tx). Null if it is off the map. */
    public coord makeneighbor(coord p, int y, int x, int ty, int tx) {
        if (y < 0 || x < 0 || y >= ROWS || x >= COLS) return null;
        coord next = new coord(y, x);
        next.prev = p;
        next.knowndist = p.knowndist + costof[M[y][x]];
        next.estcost = next.knowndist + hexdist(y, x, ty, tx);
        return next;
    }

    /** The target, with prev links back to the source along a cheapest path; or null. */
    public coord search(int sy, int sx, int ty, int tx) {
        return null;
    }
}
