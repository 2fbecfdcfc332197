"""Heat-bath and Metropolis-Hastings chains of a network of spins."""
