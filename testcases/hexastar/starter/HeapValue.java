/** A value that remembers its place in a FlexQueue, so that the queue can find it at once. */
public interface HeapValue<T> extends Comparable<T> {
    int getIndex();

    void setIndex(int index);
}
