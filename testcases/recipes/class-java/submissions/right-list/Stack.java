import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;

public class Stack {
    private final List<Integer> items = new ArrayList<>();

    public void push(int item) {
        items.add(item);
    }

    public int pop() {
        if (items.isEmpty()) throw new NoSuchElementException("the stack is empty");
        return items.remove(items.size() - 1);
    }

    public int size() {
        return items.size();
    }
}
