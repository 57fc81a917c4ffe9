/** The six directions on a grid of hexagons whose odd rows lie half a cell to the right. */
public class Hexagon {
    public static final int West = 0, NorthWest = 1, NorthEast = 2;
    public static final int East = 3, SouthEast = 4, SouthWest = 5;

    /** The neighbour of (y, x) in direction k is (y + DY[k], x + DX[y % 2][k]). */
    public static final int[] DY = {0, -1, -1, 0, 1, 1};
    public static final int[][] DX = {{-1, -1, 0, 1, 0, -1}, {-1, 0, 1, 1, 1, 0}};
}
