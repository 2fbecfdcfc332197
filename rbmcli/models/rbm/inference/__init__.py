"""What an RBM says of rows: features, labels and missing cells."""
