"""Heat-bath and Metropolis-Hastings chains of a network of spins, and its exact sums."""
