"""The subcommands of `rbm`."""
