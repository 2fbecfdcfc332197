from .ising.chains import MetropolisChains as MetropolisChains
from .recall.overlaps import agreements as agreements
from .recall.packing import PackedPatterns as PackedPatterns
from .recall.updates import DenseUpdates as DenseUpdates
from .recall.updates import PairwiseUpdates as PairwiseUpdates
