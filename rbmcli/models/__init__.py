"""The kinds of model, and what each can answer."""
