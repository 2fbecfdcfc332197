"""Updates of associative memories."""
