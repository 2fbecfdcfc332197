"""The command line: flags from the declared options, one call to the API, and printing."""
