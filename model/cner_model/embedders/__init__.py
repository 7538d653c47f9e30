"""Sources of word vectors. `features` is the part that the CPU runtime shares, with no torch."""
