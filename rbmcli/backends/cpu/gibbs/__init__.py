"""Block Gibbs sweeps of an RBM."""
