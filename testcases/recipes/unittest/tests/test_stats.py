import unittest

from stats import median


class Median(unittest.TestCase):
    def test_odd(self):
        self.assertEqual(median([9, 1, 2]), 2)

    def test_even(self):
        """It is the mean of the two in the middle."""
        self.assertEqual(median([4, 1, 2, 9]), 3)
