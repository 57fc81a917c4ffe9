import java.util.ArrayList;
import java.util.Comparator;

/** A binary heap whose entries can be moved when their priority changes. */
public class FlexQueue<T extends HeapValue<T>> {
    private final ArrayList<T> heap;
    private Comparator<T> order;

    /** The largest value is on top, unless it is inverted. */
    public FlexQueue(int capacity, boolean inverted) {
        heap = new ArrayList<>(capacity);
        order = inverted ? Comparator.<T>reverseOrder() : Comparator.<T>naturalOrder();
    }

    /** Call it only while the queue is empty. */
    public void changeCmp(Comparator<T> order) {
        this.order = order;
    }

    public int size() {
        return heap.size();
    }

    public void insert(T value) {
        value.setIndex(heap.size());
        heap.add(value);
        requeue(value);
    }

    /** Removes the top value. Null if there is none. */
    public T dequeue() {
        if (heap.isEmpty()) return null;
        T top = heap.get(0), last = heap.remove(heap.size() - 1);
        if (!heap.isEmpty()) {
            put(0, last);
            requeue(last);
        }
        return top;
    }

    /** Moves a value that is in the queue to where it now belongs. */
    public void requeue(T value) {
        int at = value.getIndex();
        for (; at > 0 && order.compare(value, heap.get((at - 1) / 2)) > 0; at = (at - 1) / 2) {
            put(at, heap.get((at - 1) / 2));
        }
        for (int child = 2 * at + 1; child < heap.size(); at = child, child = 2 * at + 1) {
            if (child + 1 < heap.size() && order.compare(heap.get(child + 1), heap.get(child)) > 0) child++;
            if (order.compare(heap.get(child), value) <= 0) break;
            put(at, heap.get(child));
        }
        put(at, value);
    }

    private void put(int at, T value) {
        heap.set(at, value);
        value.setIndex(at);
    }
}
