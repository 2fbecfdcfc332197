"""Options that mean the same in every command."""

from rbmcli.options.option import Option, switch
from rbmcli.options.values import COUNT, FILE, POSITIVE, WHOLE

SEED = Option("seed", WHOLE, "Fixes the result.", unset="drawn and reported")
THREADS = Option("threads", COUNT, "Threads to use.", unset="every core")
MPI = switch("mpi", "Share the work between the ranks that mpiexec started.")
QUIET = switch("quiet", "Show no notes or progress.", short="-q")
RBM_MODEL, HOPFIELD_MODEL = (
    Option("model", FILE, "The model to read.", name, deferred=True, short="-m")
    for name in ("rbm.h5", "hopfield.h5")
)


def time_limit(help: str) -> Option:
    return Option("time_limit", POSITIVE, help, metavar="SECONDS")
