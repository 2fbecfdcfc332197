"""The subcommands, grouped by task. Listing them imports none, so that --help starts at once."""

# For each task and command: a one-line summary.
Tasks = dict[str, dict[str, str]]

RBM_COMMANDS: Tasks = {
    "Learn and generate": {
        "train": "Fit a model to rows of data.",
        "sample": "Draw new rows from a model.",
    },
    "Apply a model to rows": {
        "score": "Print each row's log-probability.",
        "transform": "Print each row's hidden features.",
        "impute": "Fill missing cells.",
        "classify": "Print each row's most probable label.",
        "mutate": "Score every single-site change to each row.",
    },
    "Check a model or a sampler": {
        "evaluate": "Report how well a model fits data.",
        "compare": "Tell whether samples resemble the data, or copy it.",
        "audit": "Check a sampler exactly, on a small model.",
        "markov": "Analyse or simulate a finite Markov chain.",
    },
    "Look at models and rows": {
        "info": "Describe a model.",
        "couplings": "List the couplings between pairs of columns.",
        "show": "Draw rows in the terminal.",
        "plot": "Draw filters, learning curves and other charts.",
    },
    "Exchange with other tools": {
        "convert": "Write data in another format.",
        "import": "Read another tool's model.",
        "export": "Write a model for another tool.",
    },
}
HOPFIELD_COMMANDS: Tasks = {
    "Store and recall patterns": {
        "store": "Build a memory of patterns.",
        "corrupt": "Make probes by damaging patterns.",
        "recall": "Let each probe settle, and print where it ends.",
        "capacity": "Measure recall against load or noise.",
    },
    "Model data at a temperature": {
        "fit": "Learn a Boltzmann machine from data (inverse Ising).",
        "sample": "Draw states in equilibrium.",
        "evaluate": "Report log Z, and the likelihood of rows.",
        "audit": "Check a sampler exactly, on a small network.",
    },
    "Solve Ising, QUBO and max-cut problems": {
        "import": "Make a network from a problem file.",
        "anneal": "Search for the lowest-energy states.",
        "export": "Write a network as a problem file.",
    },
    "Look at networks and rows": {
        "info": "Describe a network.",
        "energy": "Print each row's energy.",
        "show": "Draw rows in the terminal.",
        "plot": "Draw recall, weights and other charts.",
    },
}
