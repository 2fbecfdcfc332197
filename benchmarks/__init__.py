"""Speed beside peers, and published results reproduced."""
