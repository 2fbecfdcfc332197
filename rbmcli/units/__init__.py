"""Types of visible unit, and the layer that blocks of them make."""
