"""The parts of Blindgrade that need no Django: documents, statistics and tables."""
