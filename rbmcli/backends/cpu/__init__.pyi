from .ising.chains import MetropolisChains as MetropolisChains
