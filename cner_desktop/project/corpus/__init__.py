"""The project as a whole: what comes in, what is gold, and the models that learn from it."""
