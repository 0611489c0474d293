import pytest

from tests.ais.harbour import ROUTES, fixes_of


@pytest.fixture(scope="module")
def fixes():
    """Twelve trips from home, on the hour: nine north by a dog-leg, and three east."""
    ways = [ROUTES["east" if trip % 4 == 3 else "north"] for trip in range(12)]
    return fixes_of(ways, hours_apart=1)
