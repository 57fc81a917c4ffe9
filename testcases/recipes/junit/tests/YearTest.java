import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class YearTest {
    @Test
    void everyFourthYear() {
        assertTrue(Year.isLeap(2024));
        assertFalse(Year.isLeap(2025));
    }

    @Test
    void centuries() {
        assertFalse(Year.isLeap(1900), "1900 is not a leap year");
        assertTrue(Year.isLeap(2000));
    }
}
