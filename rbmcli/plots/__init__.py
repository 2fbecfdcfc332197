"""Pictures: arrays in, a matplotlib figure out. Every module loads matplotlib."""
