"""The trainers: each finds the model's half of the gradient in its own way."""
