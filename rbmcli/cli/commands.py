"""The subcommands, grouped by task. Listing them imports none, so that --help starts at once."""

# For each task and command: its module below rbmcli.cli, and a one-line summary.
Tasks = dict[str, dict[str, tuple[str, str]]]

RBM_COMMANDS: Tasks = {
    "Learn and generate": {
        "train": ("rbm.learning", "Fit a model to rows of data."),
        "sample": ("rbm.learning", "Draw new rows from a model."),
    },
    "Apply a model to rows": {
        "score": ("rbm.applying", "Print each row's log-probability."),
        "transform": ("rbm.applying", "Print each row's hidden features."),
        "impute": ("rbm.applying", "Fill missing cells."),
        "classify": ("rbm.applying", "Print each row's most probable label."),
        "mutate": ("rbm.applying", "Score every single-site change to each row."),
    },
    "Check a model or a sampler": {
        "evaluate": ("rbm.checking", "Report how well a model fits data."),
        "compare": ("rbm.checking", "Tell whether samples resemble the data, or copy it."),
        "audit": ("rbm.checking", "Check a sampler exactly, on a small model."),
        "markov": ("rbm.checking", "Analyse or simulate a finite Markov chain."),
    },
    "Look at models and rows": {
        "info": ("rbm.looking", "Describe a model."),
        "couplings": ("rbm.looking", "List the couplings between pairs of columns."),
        "show": ("shared", "Draw rows in the terminal."),
        "plot": ("rbm.looking", "Draw filters, learning curves and other charts."),
    },
    "Exchange with other tools": {
        "convert": ("rbm.exchange", "Write data in another format."),
        "import": ("rbm.exchange", "Read another tool's model."),
        "export": ("rbm.exchange", "Write a model for another tool."),
    },
}
HOPFIELD_COMMANDS: Tasks = {
    "Store and recall patterns": {
        "store": ("hopfield.memory", "Build a memory of patterns."),
        "corrupt": ("hopfield.memory", "Make probes by damaging patterns."),
        "recall": ("hopfield.memory", "Let each probe settle, and print where it ends."),
        "capacity": ("hopfield.memory", "Measure recall against load or noise."),
    },
    "Model data at a temperature": {
        "fit": ("hopfield.boltzmann", "Learn a Boltzmann machine from data (inverse Ising)."),
        "sample": ("hopfield.boltzmann", "Draw states in equilibrium."),
        "evaluate": ("hopfield.boltzmann", "Report log Z, and the likelihood of rows."),
        "audit": ("hopfield.boltzmann", "Check a sampler exactly, on a small network."),
    },
    "Solve Ising, QUBO and max-cut problems": {
        "import": ("hopfield.problems", "Make a network from a problem file."),
        "anneal": ("hopfield.problems", "Search for the lowest-energy states."),
        "export": ("hopfield.problems", "Write a network as a problem file."),
    },
    "Look at networks and rows": {
        "info": ("hopfield.looking", "Describe a network."),
        "energy": ("hopfield.looking", "Print each row's energy."),
        "show": ("shared", "Draw rows in the terminal."),
        "plot": ("hopfield.looking", "Draw recall, weights and other charts."),
    },
}
