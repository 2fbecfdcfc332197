"""The options of sampling and annealing."""

from rbmcli.options.common import time_limit
from rbmcli.options.option import Option, switch
from rbmcli.options.values import ASSIGNMENTS, COUNT, DATA, FILE, POSITIVE, choice

SAMPLER, ISING_SAMPLER = (
    Option(
        "sampler",
        choice("auto", "gibbs", "annealed", "metropolis", "pt", *ladders),
        "How chains move. pt is parallel tempering.",
        "auto",
    )
    for ladders in (["ptt"], [])
)
METROPOLIS = (
    PROPOSAL := Option(
        "proposal",
        choice("single", "multiple", "informed"),
        "What Metropolis proposes to flip.",
        "single",
        needs=("--sampler metropolis",),
    ),
    FLIPS := Option(
        "flips", COUNT, "The most flips in a multiple proposal.", 3, needs=("--proposal multiple",)
    ),
)
TEMPERATURE = Option("temperature", POSITIVE, "Divides the energy.", 1.0)
PLAN = (
    SAMPLES := Option("samples", COUNT, "Rows to draw.", 10, short="-n"),
    STEPS := Option("steps", COUNT, "Sweeps before a chain's first sample.", 1000),
    CHAINS := Option("chains", COUNT, "Chains to run.", unset="one a sample"),
    THIN := Option("thin", COUNT, "Sweeps between a chain's samples.", 10),
)
START = Option("start", DATA, "Start the chains at these rows, in turn.", unset="random")
GIVEN = Option("given", ASSIGNMENTS, "Hold a column at a value, such as label=7. Repeatable.")
DIAGNOSE = switch("diagnose", "Report how well the chains mixed.")
TRACE = Option("trace", FILE, "Save the chains' traces, for ArviZ.")

ANNEALING = (
    Option("samples", COUNT, "How many distinct states to print.", 1, short="-n"),
    Option("steps", COUNT, "Sweeps from hot to cold.", unset="1000, or fitted to --time-limit"),
    Option("chains", COUNT, "Independent replicas.", unset="128, or 64 a thread with --time-limit"),
    Option(
        "order", choice("random", "fixed"), "The order in which a sweep visits the spins.", "fixed"
    ),
    time_limit("Keep restarting for this long."),
)
