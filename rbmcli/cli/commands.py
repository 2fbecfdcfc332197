"""The subcommands, grouped by task. Listing them imports none, so that --help starts at once."""

# For each task and command: its MODULE:FUNCTION below rbmcli.cli, and a one-line summary.
Tasks = dict[str, dict[str, tuple[str, str]]]

RBM_COMMANDS: Tasks = {
    "Learn and generate": {
        "train": ("rbm.train:train", "Fit a model to rows of data."),
        "sample": ("rbm.sample:sample", "Draw new rows from a model."),
    },
    "Apply a model to rows": {
        "score": ("rbm.evaluate:score", "Print each row's log-probability."),
        "transform": ("rbm.inference:transform", "Print each row's hidden features."),
        "impute": ("rbm.inference:impute", "Fill missing cells."),
        "classify": ("rbm.inference:classify", "Print each row's most probable label."),
        "mutate": ("rbm.sequences:mutate", "Score every single-site change to each row."),
    },
    "Check a model or a sampler": {
        "evaluate": ("rbm.evaluate:evaluate", "Report how well a model fits data."),
        "compare": ("rbm.compare:compare", "Tell whether samples resemble the data, or copy it."),
        "audit": ("rbm.audit:audit", "Check a sampler exactly, on a small model."),
        "markov": ("rbm.markov:markov", "Analyse or simulate a finite Markov chain."),
    },
    "Look at models and rows": {
        "info": ("rbm.models:info", "Describe a model."),
        "couplings": ("rbm.sequences:couplings", "List the couplings between pairs of columns."),
        "show": ("show:show", "Draw rows in the terminal."),
        "plot": ("rbm.plot:plot", "Draw filters, learning curves and other charts."),
    },
    "Exchange with other tools": {
        "convert": ("rbm.convert:convert", "Write data in another format."),
        "import": ("rbm.models:import_", "Read another tool's model."),
        "export": ("rbm.models:export", "Write a model for another tool."),
    },
}
HOPFIELD_COMMANDS: Tasks = {
    "Store and recall patterns": {
        "store": ("hopfield.store:store", "Build a memory of patterns."),
        "corrupt": ("hopfield.corrupt:corrupt", "Make probes by damaging patterns."),
        "recall": ("hopfield.recall:recall", "Let each probe settle, and print where it ends."),
        "capacity": ("hopfield.capacity:capacity", "Measure recall against load or noise."),
    },
    "Model data at a temperature": {
        "fit": ("hopfield.fit:fit", "Learn a Boltzmann machine from data (inverse Ising)."),
        "sample": ("hopfield.sample:sample", "Draw states in equilibrium."),
        "evaluate": ("hopfield.sample:evaluate", "Report log Z, and the likelihood of rows."),
        "audit": ("hopfield.sample:audit", "Check a sampler exactly, on a small network."),
    },
    "Solve Ising, QUBO and max-cut problems": {
        "import": ("hopfield.problems:import_", "Make a network from a problem file."),
        "anneal": ("hopfield.anneal:anneal", "Search for the lowest-energy states."),
        "export": ("hopfield.problems:export", "Write a network as a problem file."),
    },
    "Look at networks and rows": {
        "info": ("hopfield.models:info", "Describe a network."),
        "energy": ("hopfield.energy:energy", "Print each row's energy."),
        "show": ("show:show", "Draw rows in the terminal."),
        "plot": ("hopfield.plot:plot", "Draw recall, weights and other charts."),
    },
}
