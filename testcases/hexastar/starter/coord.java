/** A cell, and the way by which the search came to it. */
public class coord implements HeapValue<coord> {
    int y, x;
    /** The cost from the source. */
    int knowndist;
    /** knowndist plus an estimate of the cost still to come. */
    int estcost;
    boolean interior;
    /** The cell before this one; null at the source. */
    coord prev;
    private int place = -1;

    coord(int y, int x) {
        this.y = y;
        this.x = x;
    }

    /** Takes on everything but the other's place in a queue. */
    public void copy(coord other) {
        y = other.y;
        x = other.x;
        knowndist = other.knowndist;
        estcost = other.estcost;
        interior = other.interior;
        prev = other.prev;
    }

    /** By position, although compareTo goes by estcost. */
    @Override
    public boolean equals(Object other) {
        return other instanceof coord && ((coord) other).y == y && ((coord) other).x == x;
    }

    @Override
    public int hashCode() {
        return y * 40503 + x;
    }

    @Override
    public int compareTo(coord other) {
        return Integer.compare(estcost, other.estcost);
    }

    @Override
    public int getIndex() {
        return place;
    }

    @Override
    public void setIndex(int index) {
        place = index;
    }
}
