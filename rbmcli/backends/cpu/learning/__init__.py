"""An RBM's gradient steps."""
