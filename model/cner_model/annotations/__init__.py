"""The one annotation model: entities, relations, schemes and documents, and their scoring."""
