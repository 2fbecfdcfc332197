"""Monte Carlo methods that both kinds of model share."""
