"""Deep belief networks: directed layers under an RBM."""
