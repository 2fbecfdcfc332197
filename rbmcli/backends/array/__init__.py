"""Matrix products, for any type of unit, in any library that follows the Python array API."""
