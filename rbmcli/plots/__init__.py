"""Pictures: arrays in, a matplotlib figure out. Importing a module here loads matplotlib."""

FORMATS = ("png", "svg", "pdf")
