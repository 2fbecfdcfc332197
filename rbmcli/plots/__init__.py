"""Pictures: arrays in, a matplotlib figure out. Every module but `output` loads matplotlib."""
