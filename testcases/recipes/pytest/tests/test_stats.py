import pytest
from stats import median


def test_odd():
    assert median([9, 1, 2]) == 2


@pytest.mark.parametrize("numbers, middle", [([5, 5], 5), ([4, 1, 2, 9], 3)])
def test_even(numbers, middle):
    assert median(numbers) == middle
