"""What the commands do: data and models in, results out."""
