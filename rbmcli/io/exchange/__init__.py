"""Other tools' models and problems."""
