"""Files and pipes: a reader per format, writers, and model files."""
