public class Scores {
    public static int second(int[] numbers) {
        int largest = Math.max(numbers[0], numbers[1]);
        int nextLargest = Math.min(numbers[0], numbers[1]);
        for (int place = 2; place < numbers.length; place++) {
            if (numbers[place] > nextLargest) {
                nextLargest = Math.min(numbers[place], largest);
                largest = Math.max(numbers[place], largest);
            }
        }
        return nextLargest;
    }

    public static void clamp(int[] numbers, int limit) {
        for (int place = 0; place < numbers.length; place++) {
            if (numbers[place] > limit) numbers[place] = limit;
        }
    }
}
