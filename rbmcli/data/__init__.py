"""The coding of columns, its inference, and rows of units."""
