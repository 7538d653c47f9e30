"""Takes files back, and puts what cannot be merged to the lead."""
